"""Real processes for tests: the command line, its environment, and waiting."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from mind2matter.errors import UnavailableError

COMMAND = [sys.executable, "-m", "mind2matter_cli"]

# Without these, boto3 reads the user's own keys, or asks a cloud's metadata address for some.
NO_CLOUD = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "BOTO_CONFIG": os.devnull,
}


def outside_settings():
    ours = "MIND2MATTER_", "AWS_"
    return {
        name: value for name, value in os.environ.items() if not name.startswith(ours)
    } | NO_CLOUD


def environment(folder, **settings):
    """None of the user's settings, jobs or library."""
    settings = {"data_dir": folder / "data", "library_dir": folder / "library"} | settings
    return outside_settings() | {
        f"MIND2MATTER_{name.upper()}": (json.dumps if isinstance(value, list | dict) else str)(
            value
        )
        for name, value in settings.items()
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
