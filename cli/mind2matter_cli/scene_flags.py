"""The flags of the commands that make a scene."""

import argparse
from pathlib import Path


def add_scene_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    parser.add_argument(
        "--quality",
        choices=["draft", "standard", "fine"],
        default="standard",
        help="default: standard",
    )
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
