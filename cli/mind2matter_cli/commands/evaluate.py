"""`mind2matter evaluate`."""

import argparse
from pathlib import Path

from mind2matter_cli.datasets.options import add_dataset_flags
from mind2matter_cli.recording_flags import add_recording_flags
from mind2matter_cli.view.flags import add_view_evaluation_flags, wants_view_route


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="MODEL", help="a folder that `train` wrote")
    add_recording_flags(parser)
    add("--out", type=Path, metavar="DIR", help="default: a new folder named report")
    add("--event", action="append", metavar="CODE=LABEL", help="default: the codes of training")
    add("--stimuli", type=Path, metavar="TABLE", help="CSV: event, label, caption, image, mesh")
    add("--profile", choices=["cpu", "gpu"], help="whose device and priors (default: cpu)")
    add("--seed", type=_count, default=0, metavar="N", help="of the controls (default: 0)")

    add = parser.add_argument_group("where the stimuli have captions").add_argument
    add("--captions", type=_count, default=100, metavar="N", help="at most (default: 100)")
    add("--pool", type=_size, default=1, metavar="N", help="trials to a caption (default: 1)")
    add("--scenes", type=_count, default=0, metavar="N", help="to build and score (default: 0)")
    add("--clip-lpips", action="store_true", help="score scenes by these too (the eval extra)")
    add_view_evaluation_flags(parser)
    add_dataset_flags(parser)


def run(args: argparse.Namespace) -> None:
    if wants_view_route(args):
        from mind2matter_cli.view.evaluation import evaluate_view_route

        evaluate_view_route(args)
    else:
        from mind2matter_cli.evaluation.session import evaluate

        evaluate(args)


def _count(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of {least} or more")
    return int(text)


def _size(text: str) -> int:
    return _count(text, least=1)
