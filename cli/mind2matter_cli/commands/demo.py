"""`mind2matter demo`."""

import argparse
import tempfile
from pathlib import Path

from mind2matter_cli.configuration import configure
from mind2matter_cli.scene_flags import add_scene_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_flags(parser)


def run(args: argparse.Namespace) -> None:
    from mind2matter.client import Client
    from mind2matter.settings import DEMO_MODEL
    from mind2matter_cli.following import follow
    from mind2matter_cli.launcher.system import launch

    args.out.mkdir(parents=True, exist_ok=True)
    print("Loading the models; the first start downloads them.", flush=True)
    with tempfile.TemporaryDirectory() as data_dir:
        # Its own Redis and folder, so that it takes no job from a server that is running.
        private = {"models": [DEMO_MODEL], "redis_url": "", "data_dir": Path(data_dir)}
        settings = configure(args).model_copy(update=private)
        with launch(settings, port=0, workers=1) as system, Client(system.url) as client:
            print("Reconstructing one trial of simulated EEG.", flush=True)
            job = client.reconstruct(client.example(), quality=args.quality, seed=args.seed)
            follow(job, args.out)
