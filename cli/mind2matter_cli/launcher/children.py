"""Child processes that end with this one, however it ends."""

import logging
import os
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

GRACE_SECONDS = 3

log = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    command: Sequence[str]
    variables: Mapping[str, str]
    process: subprocess.Popen[bytes]


class Children:
    """A process group of its own, so that Ctrl-C reaches only us and we stop it in order."""

    def __init__(self) -> None:
        # The pipe closes when this process ends, even by SIGKILL; the shell then kills its group.
        self._reaper = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        self._children: list[Child] = []

    def start(self, name: str, command: Sequence[str], variables: Mapping[str, str]) -> None:
        self._children.append(Child(name, command, variables, self._spawn(command, variables)))

    def dead(self) -> list[Child]:
        return [child for child in self._children if child.process.poll() is not None]

    def restart_dead(self) -> None:
        for child in self.dead():
            log.warning("%s stopped (status %s); restarting it", child.name, child.process.poll())
            child.process = self._spawn(child.command, child.variables)

    def close(self) -> None:
        """Stop the children, the youngest first. A job that is cut short runs at the next start."""
        for child in reversed(self._children):
            child.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(GRACE_SECONDS)
            child.process.kill()
            child.process.wait()
        self._reaper.communicate()

    def _spawn(
        self, command: Sequence[str], variables: Mapping[str, str]
    ) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            process_group=self._reaper.pid,
        )
