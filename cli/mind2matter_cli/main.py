"""Parse the command line, run one command, and turn its failure into one plain message."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from mind2matter.errors import Mind2MatterError

COMMANDS = {
    "demo": "start everything, reconstruct one simulated trial, write the files and stop",
    "serve": "run the whole system on this machine",
    "reconstruct": "send a recording to a server and save the scene",
    "generate": "make a scene from a caption",
    "jobs": "list, show, save, cancel or delete a server's jobs",
    "live": "read a headset through Lab Streaming Layer until a scene can be made",
    "replay": "stream a recording, to try `live` without a headset",
    "inspect": "list a recording's channels, rate, events and signal quality",
    "train": "train a participant's model on their recordings",
    "evaluate": "score a model on recordings and write a report",
    "simulate": "write simulated EEG with its stimuli and captions",
    "library": "add or list the objects that the exemplar prior retrieves",
    "render": "make a turntable from a splat PLY",
    "doctor": "check the installation and say what to do about each failure",
    "status": "show a server's queue, workers and failures",
    "service": "run one service, as the containers do",
    "worker": "run one splatter worker",
}


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command that `argv` names."""
    # By default torch's idle threads spin for milliseconds, which starves the other processes.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="mind2matter", description="From EEG to a caption, a layout and a 3D scene."
    )
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # only the chosen command is imported
            command = importlib.import_module(f"mind2matter_cli.commands.{name}")
            command.add_arguments(subparser)
    args = parser.parse_args(words)
    try:
        command.run(args)
    except (Mind2MatterError, OSError) as error:
        sys.exit(f"mind2matter {args.command}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
