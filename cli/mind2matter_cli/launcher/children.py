"""Child processes that end with this one, however it ends."""

import logging
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

log = logging.getLogger(__name__)


@dataclass
class Child:
    name: str
    command: Sequence[str]
    variables: Mapping[str, str]
    process: subprocess.Popen[bytes]


class Children:
    """A process group of its own, so that Ctrl-C reaches only us and we stop it in order."""

    def __init__(self, grace_seconds: float = 3) -> None:
        self._grace = grace_seconds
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
        """Ask all the children to stop, and kill those that take too long."""
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + self._grace
        for child in self._children:
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(deadline - time.monotonic())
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
