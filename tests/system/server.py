"""`mind2matter serve`, as a user starts it."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.processes import COMMAND, environment, running


@dataclass(frozen=True)
class Server:
    url: str
    folder: Path
    process: subprocess.Popen


@contextmanager
def serve(folder, *words, **settings):
    command = [*COMMAND, "serve", "--port", "0", *map(str, words)]
    variables = environment(folder, **settings)
    with running(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        url = next(
            (m[1] for line in process.stdout if (m := re.match(r"Ready at (\S+)", line))), ""
        )
        assert url, "serve stopped before it was ready"
        yield Server(url, folder, process)
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        assert process.wait(60) == 0
        assert not [child for child in family if child.is_running()]
