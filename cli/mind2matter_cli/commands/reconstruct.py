"""`mind2matter reconstruct`."""

import argparse
from pathlib import Path

from mind2matter_cli.scene_flags import add_scene_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a recording, in any known format")
    parser.add_argument("--event", metavar="CODE", help="the trials to pool, if of several kinds")
    parser.add_argument("--url", default="http://127.0.0.1:8000", help="default: %(default)s")
    parser.add_argument("--model", metavar="NAME", help="needed where the server holds several")
    parser.add_argument("--unit", choices=["V", "mV", "uV", "a.u."], help="if the file has none")
    parser.add_argument("--sfreq", type=float, metavar="HZ", help="if the file has none")
    add_scene_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.client import Client
    from mind2matter_cli.following import follow

    args.out.mkdir(parents=True, exist_ok=True)
    names = "event", "model", "unit", "sfreq", "quality", "seed"
    with Client(args.url) as client:
        job = client.reconstruct(args.file, **{name: getattr(args, name) for name in names})
        print(f"Job:      {args.url.rstrip('/')}/jobs/{job.id}")
        follow(job, args.out)
