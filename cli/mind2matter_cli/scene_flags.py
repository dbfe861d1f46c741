"""The flags of the commands that bring EEG to a server and fetch its scene."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from mind2matter.eeg.units import Unit

UNITS = get_args(Unit)


def positive(kind: type[float]) -> Callable[[str], float]:
    """An argument's type."""

    def number(text: str) -> float:
        if not 0 < (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"should be above 0, not {text}")
        return value

    return number


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a recording, in any known format")
    parser.add_argument("--unit", choices=UNITS, help="if the file has none")
    parser.add_argument("--sfreq", type=float, metavar="HZ", help="if the file has none")


def add_network_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--network",
        action="store_true",
        help="use LSL's own configuration, which reaches the local network (default: this machine)",
    )


def add_server_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--url",
        help="default: MIND2MATTER_URL or http://127.0.0.1:8000; its key is MIND2MATTER_API_KEY",
    )


def add_model_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME|DIR",
        help="a model on the server, if it holds several; a folder needs no server",
    )


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    parser.add_argument(
        "--json", action="store_true", help="print the API's JSON, and nothing else"
    )


def add_scene_flags(parser: argparse.ArgumentParser, *, from_eeg: bool = True) -> None:
    add_output_flags(parser)
    parser.add_argument(
        "--quality",
        choices=["draft", "standard", "fine"],
        default="standard",
        help="default: standard",
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    if from_eeg:
        parser.add_argument(
            "--route", choices=["caption", "view"], default="caption", help="default: caption"
        )


def scene_options(args: argparse.Namespace) -> dict[str, Any]:
    """What the client takes of those flags."""
    return {name: getattr(args, name) for name in ("quality", "seed", "route") if name in args}
