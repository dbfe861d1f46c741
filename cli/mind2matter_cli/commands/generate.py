"""`mind2matter generate`."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from mind2matter.errors import InputError
from mind2matter_cli.scene_flags import add_scene_flags, add_server_flag, scene_options

if TYPE_CHECKING:
    from mind2matter.schemas.layout import Layout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("caption", metavar="CAPTION", help="such as 'A red car beside a tree.'")
    parser.add_argument(
        "--layout", type=Path, metavar="FILE", help="your own boxes: a layout, or a saved job.json"
    )
    add_server_flag(parser)
    add_scene_flags(parser, from_eeg=False)


def run(args: argparse.Namespace) -> None:
    from mind2matter.client import Client
    from mind2matter_cli.following import follow

    layout = read_layout(args.layout) if args.layout else None
    args.out.mkdir(parents=True, exist_ok=True)
    with Client(args.url) as client:
        follow(client.generate(args.caption, layout, **scene_options(args)), args.out, args.json)


def read_layout(path: Path) -> "Layout":
    from mind2matter.client.bodies import validating
    from mind2matter.schemas.layout import Layout

    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError("bad_layout", f"{path} is not valid JSON: {error}") from None
    with validating():
        is_job = isinstance(content, dict) and "layout" in content
        return Layout.model_validate(content["layout"] if is_job else content)
