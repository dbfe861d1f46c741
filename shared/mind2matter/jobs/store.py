"""The files of jobs, in a folder that the gateway and the workers share.

Each attempt has a folder of its own, so a worker that wakes after its lease overwrites nothing.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mind2matter.errors import NotFoundError


class ResultStore:
    def __init__(self, data_dir: Path) -> None:
        self.root = data_dir.absolute() / "results"
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)  # scenes tell what a person saw

    def find(self, job_id: str, attempt: int, name: str) -> Path:
        path = self._folder(job_id, attempt) / name
        if not path.is_file():
            cause = "it was removed, or the gateway and the workers do not share one data folder"
            raise NotFoundError("file_gone", f"{name} of job {job_id} is not in the store: {cause}")
        return path

    @contextmanager
    def writing(self, job_id: str, attempt: int) -> Iterator[Path]:
        """A folder to fill, which takes its final name only when all its files are on disk."""
        final = self._folder(job_id, attempt)
        partial = final.with_suffix(".partial")
        partial.mkdir(parents=True)
        try:
            yield partial
            for path in partial.iterdir():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            partial.rename(final)
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def keep_only(self, job_id: str, attempt: int) -> None:
        """Remove what the attempts of killed workers left."""
        for folder in (self.root / job_id).iterdir():
            if folder != self._folder(job_id, attempt):
                shutil.rmtree(folder, ignore_errors=True)

    def discard(self, job_id: str) -> None:
        shutil.rmtree(self.root / job_id, ignore_errors=True)

    def _folder(self, job_id: str, attempt: int) -> Path:
        return self.root / job_id / str(attempt)
