"""`mind2matter simulate`."""

import argparse
import shlex
from pathlib import Path

from pydantic import ValidationError

from mind2matter.errors import InputError
from mind2matter_cli.simulator.design import Design


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    for name, field in Design.model_fields.items():
        flag = "--" + name.replace("_", "-")
        if field.annotation is bool:
            parser.add_argument(flag, action="store_true", help=field.description)
        else:
            summary = f"{field.description} (default: {field.default:g})"
            kind = type(field.default)
            parser.add_argument(flag, type=kind, default=field.default, metavar="N", help=summary)


def run(args: argparse.Namespace) -> None:
    from mind2matter_cli.simulator.experiment import write_experiment

    try:
        design = Design(**{name: getattr(args, name) for name in Design.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        flag = "".join(f"--{name} {first['input']}: ".replace("_", "-") for name in first["loc"])
        raise InputError("bad_option", flag + first["msg"].removeprefix("Value error, ")) from None
    write_experiment(design, args.out)
    runs, table = (shlex.quote(str(args.out / name)) for name in ("train", "stimuli.csv"))
    print(
        f"Wrote {design.runs + design.test_runs} runs of simulated EEG to {args.out}. Next:\n"
        f"  mind2matter train {runs} --stimuli {table} --out model"
    )
