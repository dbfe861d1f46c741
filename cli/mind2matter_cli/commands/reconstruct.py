"""`mind2matter reconstruct`."""

import argparse

from mind2matter_cli.scene_flags import (
    add_file_flags,
    add_model_flag,
    add_scene_flags,
    add_server_flag,
    scene_options,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_flags(parser)
    parser.add_argument(
        "--event", metavar="CODE|LABEL", help="the trials to pool, if of several kinds"
    )
    add_model_flag(parser)
    add_server_flag(parser)
    add_scene_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.client.bodies import recording_files
    from mind2matter_cli.connecting import connect
    from mind2matter_cli.following import follow

    recording_files(args.file)  # a mistyped name should not wait for a server to start
    args.out.mkdir(parents=True, exist_ok=True)
    described = {name: getattr(args, name) for name in ("event", "unit", "sfreq")}
    with connect(args.url, args.model) as (client, model):
        job = client.reconstruct(args.file, model=model, **described, **scene_options(args))
        follow(job, args.out, args.json)
