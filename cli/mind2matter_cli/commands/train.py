"""`mind2matter train`."""

import argparse
import math
from pathlib import Path

from mind2matter_cli.datasets.options import add_dataset_flags
from mind2matter_cli.view.flags import add_view_training_flags, wants_view_route

# Spelt out, so that `--help` imports no encoder.
ENCODERS = ("xdawn", "linear", "power", "mlp", "paper", "eegnet", "deepnet", "conformer")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="one for each run, or folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="the model folder to write")
    add("--overwrite", action="store_true", help="replace a model that --out already holds")
    add("--profile", choices=["cpu", "gpu"], help="whose target and language model (default: cpu)")

    add = parser.add_argument_group("what was shown (one of these)").add_argument
    add("--event", action="append", metavar="CODE=LABEL", help="such as 1=house; repeat for each")
    add("--stimuli", type=Path, metavar="TABLE", help="CSV: event, label, caption, image")
    add("--label-from-folder", action="store_true", help="each file shows its folder's name")
    add("--simulate", action="store_true", help="no files: train on simulated EEG")

    add = parser.add_argument_group("input").add_argument
    add("--unit", help="V, mV or uV, for files that don't say")
    add("--sfreq", type=_positive, metavar="HZ", help="the rate, for files that don't say")
    add("--window", type=_positive, metavar="SECONDS", help="for --label-from-folder (default: 1)")
    add("--channels", type=_names, metavar="A,B,...", help="default: those alive in every file")
    add("--tmin", type=float, metavar="SECONDS", help="the window's start (default: -0.1)")
    add("--tmax", type=float, metavar="SECONDS", help="the window's end (default: 0.8)")
    add("--band", type=_positive, nargs=2, metavar=("LOW", "HIGH"), help="Hz (default: 1 30)")
    add("--latency", type=float, metavar="SECONDS", help="from a marker to its stimulus")
    add("--reference", choices=["recorded", "average"], help="default: recorded")

    add = parser.add_argument_group("model").add_argument
    add("--encoder", action="append", choices=ENCODERS, help="a candidate; repeat for several")
    add("--target", choices=["text", "image"], help="the kind of embedding to align with")
    add("--language-model", metavar="ID", help="a hub id or a folder (default: the profile's)")
    add("--folds", type=int, default=6, metavar="N", help="the most folds (default: 6)")
    add("--epochs", type=int, metavar="N", help="the most passes of a network (default: 100)")
    add("--patience", type=int, metavar="N", help="passes without gain (default: 8)")
    add("--batch-size", type=int, metavar="N", help="default: 64")
    add("--learning-rate", type=_positive, metavar="RATE", help="default: 0.001")
    add("--mapper-steps", type=int, default=60, metavar="N", help="with captions (default: 60)")
    add("--seed", type=int, metavar="N", help="default: 0")

    add = parser.add_argument_group("the paper's ablations").add_argument
    add("--no-graph-attention", action="store_true", help="a linear layer takes its place")
    add("--no-adaptive-margin", action="store_true", help="InfoNCE aligns alone")
    add("--no-label", action="store_true", help="the caption's prompt holds no label")

    add_view_training_flags(parser)
    add_dataset_flags(parser)
    parser.add_argument(
        "--published-split",
        action="store_true",
        help="with --dataset: use its authors' split, which the guard does not check",
    )


def run(args: argparse.Namespace) -> None:
    if wants_view_route(args):
        from mind2matter_cli.view.training import add_view_route

        add_view_route(args)
    else:
        from mind2matter_cli.training.session import train

        train(args)


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
