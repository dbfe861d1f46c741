"""Real processes for tests: the command line, a Redis server and waiting on them."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from mind2matter.errors import UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter_cli.launcher.redis_server import private_redis

COMMAND = [sys.executable, "-m", "mind2matter_cli"]


def outside_settings():
    return {name: value for name, value in os.environ.items() if "MIND2MATTER" not in name}


def environment(folder, **settings):
    """None of the user's settings, jobs or library."""
    settings = {"data_dir": folder / "data", "library_dir": folder / "library"} | settings
    return outside_settings() | {
        f"MIND2MATTER_{name.upper()}": str(value) for name, value in settings.items()
    }


def mind2matter(folder, *words, **settings):
    return subprocess.run(
        [*COMMAND, *map(str, words)],
        env=environment(folder, **settings),
        capture_output=True,
        text=True,
        timeout=900,
    )


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe, patience=120, pause=0.05):
    """The first true value of `probe`. The patience only keeps a broken test from hanging."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        with suppress(UnavailableError):
            if value := probe():
                return value
        time.sleep(pause)
    pytest.fail(f"nothing came of it in {patience} s")


@contextmanager
def redis_server(folder):
    """The URL of a server that answers, and its process."""
    with private_redis(folder) as (command, url), running(command) as process:
        eventually(JobQueue(url).ping)
        yield url, process
