"""The flags by which `inspect` and `evaluate` read recordings."""

import argparse
from pathlib import Path


def add_recording_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="recordings, or folders of them"
    )
    parser.add_argument("--unit", help="V, mV or uV, for files that don't say")
    parser.add_argument("--sfreq", type=float, metavar="HZ", help="for files that don't say")
