"""`mind2matter demo`."""

import argparse

from mind2matter_cli.scene_flags import add_scene_flags, scene_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.settings import DEMO_MODEL
    from mind2matter_cli.connecting import own_server
    from mind2matter_cli.following import follow, note

    args.out.mkdir(parents=True, exist_ok=True)
    with own_server(DEMO_MODEL) as client:
        note("Reconstructing one object from simulated EEG.")
        follow(client.reconstruct(client.example(), **scene_options(args)), args.out, args.json)
