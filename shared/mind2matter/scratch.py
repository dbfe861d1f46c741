"""Temporary folders that do not outlive a killed process for long: the next start sweeps them."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "mind2matter-scratch-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A private folder, locked for as long as it is in use."""
    with tempfile.TemporaryDirectory(prefix=PREFIX, dir=parent) as folder, _locked(Path(folder)):
        yield Path(folder)


def sweep(parent: Path) -> None:
    """Remove the scratch folders whose process has died."""
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):  # in use, or another user's
            if any(folder.iterdir()):  # an empty one may be a moment away from its lock
                with _locked(folder):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
