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

    @property
    def log(self):
        return self.folder / "serve.log"


@contextmanager
def serve(folder, *words, **settings):
    command = [*COMMAND, "serve", "--port", "0", *map(str, words)]
    variables = environment(folder, **settings)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        (folder / "serve.log").open("a") as log,
        running(command, env=variables, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        url = next(
            (m[1] for line in process.stdout if (m := re.match(r"Ready at (\S+)", line))), ""
        )
        assert url, f"serve stopped before it was ready:\n{(folder / 'serve.log').read_text()}"
        yield Server(url, folder, process)
        family = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        assert process.wait(60) == 0
        assert not [child for child in family if child.is_running()]
