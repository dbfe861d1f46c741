"""The files of jobs, in a folder or an S3 bucket, under names like `JOB/ATTEMPT/scene.ply`.

Each attempt writes under its own number, and users reach only the files of the attempt that ended
the job. So a worker that wakes after its lease overwrites nothing.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from mind2matter.errors import NotFoundError, UnavailableError
from mind2matter.settings import Settings


class Store(Protocol):
    """Every method raises `UnavailableError` while the store is down or full."""

    def put(self, name: str, content: BinaryIO) -> None:
        """The file appears whole or not at all."""

    def read(self, name: str) -> bytes: ...

    def remove(self, folder: str) -> None: ...

    def check(self) -> str:
        """Says where the files go."""


def open_store(settings: Settings) -> Store:
    if settings.store_url:
        from mind2matter.jobs.bucket import BucketStore

        return BucketStore(settings.store_url)
    return FolderStore(settings.data_dir)


def file_gone(name: str) -> NotFoundError:
    cause = "it was removed, or the gateway and the workers do not share one store"
    return NotFoundError("file_gone", f"{name} is not in the store: {cause}")


class FolderStore:
    def __init__(self, data_dir: Path) -> None:
        self.root = data_dir.absolute() / "results"
        with self._reaching():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)  # scenes tell what was seen

    def put(self, name: str, content: BinaryIO) -> None:
        path, partial = self.root / name, self.root / f"{name}.partial"
        with self._reaching():
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    shutil.copyfileobj(content, file)
                    file.flush()
                    os.fsync(file.fileno())
                partial.rename(path)
            finally:
                partial.unlink(missing_ok=True)

    def path(self, name: str) -> Path:
        if not (self.root / name).is_file():
            raise file_gone(name)
        return self.root / name

    def read(self, name: str) -> bytes:
        with self._reaching():
            return self.path(name).read_bytes()

    def remove(self, folder: str) -> None:
        with self._reaching(), suppress(FileNotFoundError):
            shutil.rmtree(self.root / folder)

    def check(self) -> str:
        with self._reaching(), tempfile.TemporaryFile(dir=self.root, buffering=0) as file:
            file.write(b"room")
            return f"{self.root} has {shutil.disk_usage(self.root).free / 1e9:.0f} GB free"

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UnavailableError(
                "store_failed",
                f"cannot use {self.root} ({error.strerror}): make room, or give another --data-dir",
            ) from error
