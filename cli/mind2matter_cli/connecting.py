"""The server that a command talks to: the one that the user names, or one of its own."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mind2matter.client import Client
from mind2matter_cli.configuration import configure
from mind2matter_cli.following import note


@contextmanager
def own_server(model: Path) -> Iterator[Client]:
    """One that holds `model` alone, and takes no job from a server that is running."""
    from mind2matter_cli.launcher.system import launch_alone

    settings = configure(argparse.Namespace(models=[model])).model_copy(update={"models_dir": None})
    note("Loading the models; the first start downloads them.")
    with launch_alone(settings) as system, Client(system.url) as client:
        yield client


@contextmanager
def connect(url: str | None, model: str | None) -> Iterator[tuple[Client, str | None]]:
    """A client, and the name by which its server knows `model`, a name or a folder."""
    folder = Path(model) if model and (Path(model).is_dir() or Path(model).name != model) else None
    if folder and not (url or os.environ.get("MIND2MATTER_URL")):
        with own_server(folder) as client:
            yield client, None
    else:
        with Client(url) as client:
            yield client, folder.absolute().name if folder else model
