"""Jobs that can be waited for, saved, canceled and deleted."""

import tempfile
import time
from collections.abc import Callable
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Self, TypeAlias

import httpx
from pydantic import PrivateAttr

from mind2matter.client.display import as_html, progress_bar
from mind2matter.client.links import Link, finish
from mind2matter.errors import InputError, Mind2MatterError, NotFoundError, UnavailableError
from mind2matter.schemas.jobs import Job

Progress: TypeAlias = bool | Callable[[Job], None]

QUICKEST_POLL, SLOWEST_POLL = 0.1, 2  # seconds; between them, a fiftieth of the wait so far
OUTAGE_SECONDS = 60  # a job outlasts a restart of the server, so waiting does too


def job_path(job_id: str) -> str:
    if not (job_id.isascii() and job_id.isalnum()):  # or it could name another route
        raise NotFoundError("no_job", f"{job_id[:64]!r} is not a job's id")
    return f"/jobs/{job_id}"


class LinkedJob(Job):
    """A job as it was last seen on its server. In Jupyter it shows its turntable."""

    _link: Link = PrivateAttr()

    @classmethod
    def over(cls, link: Link, job: Job) -> Self:
        linked = cls(**dict(job))
        linked._link = link
        return linked

    async def _update(self, method: str = "GET", action: str = "") -> Self:
        for field, value in await self._link.ask(Job, method, job_path(self.id) + action):
            setattr(self, field, value)
        return self

    async def _wait(self, timeout: float | None, progress: Progress) -> Self:
        start = heard = time.monotonic()
        with progress_bar(shown=progress is True and not self.ended) as draw:
            show = progress if callable(progress) else draw
            while not self.ended:
                waited = time.monotonic() - start
                if timeout is not None and waited > timeout:
                    raise TimeoutError(f"job {self.id} is still {self.status} after {timeout:g} s")
                await self._link.sleep(min(max(waited / 50, QUICKEST_POLL), SLOWEST_POLL))
                try:
                    await self._update()
                except UnavailableError:
                    if time.monotonic() - heard > OUTAGE_SECONDS:
                        raise
                else:
                    heard = time.monotonic()
                    show(self)
        if self.status == "succeeded":
            return self
        if self.error:
            raise Mind2MatterError(self.error.code, self.error.message)
        raise Mind2MatterError(self.status, f"job {self.id} was {self.status}")

    async def _save(self, folder: Path) -> dict[str, Path]:
        await self._update()  # signed URLs expire
        if self.files is None:
            raise InputError("no_files", f"job {self.id} is {self.status}, so it has no files")
        paths = {
            kind: folder / PurePosixPath(httpx.URL(url).path).name
            for kind, url in self.files.items()
        }
        contents = {paths[kind]: await self._link.download(url) for kind, url in self.files.items()}
        paths["job"] = folder / "job.json"
        contents[paths["job"]] = self.model_dump_json(indent=2).encode()
        await self._link.offload(lambda: _write_together(folder, contents))
        return paths

    async def _delete(self) -> None:
        await self._link.call("DELETE", job_path(self.id))

    def _repr_html_(self) -> str:
        """The video is embedded, so that a saved notebook needs no server."""
        turntable = None
        if self.files:
            link = Link(self._link.url, None, retries=0)  # ours may be closed, or need a loop
            with link.http:
                turntable = finish(link.download(self.files["turntable"]))
        return as_html(self, turntable)


class RemoteJob(LinkedJob):
    """A job of `Client`."""

    def refresh(self) -> Self:
        """Fetch its present state."""
        return finish(self._update())

    def wait(self, timeout: float | None = None, *, progress: Progress = True) -> Self:
        """Update it until it succeeds. Raises its error if it does not, or `TimeoutError`.

        `progress` shows a bar in a terminal or a notebook, or is called with each update.
        """
        return finish(self._wait(timeout, progress))

    def save(self, folder: str | PathLike[str]) -> dict[str, Path]:
        """Download the files, with the job and its credits as `job.json`, and give their paths."""
        return finish(self._save(Path(folder).expanduser()))

    def cancel(self) -> Self:
        """Ask the server to stop it."""
        return finish(self._update("POST", "/cancel"))

    def delete(self) -> None:
        """Remove it and its files from the server."""
        finish(self._delete())


class AsyncRemoteJob(LinkedJob):
    """A job of `AsyncClient`, with the methods of `RemoteJob` as coroutines."""

    async def refresh(self) -> Self:
        return await self._update()

    async def wait(self, timeout: float | None = None, *, progress: Progress = True) -> Self:
        return await self._wait(timeout, progress)

    async def save(self, folder: str | PathLike[str]) -> dict[str, Path]:
        return await self._save(Path(folder).expanduser())

    async def cancel(self) -> Self:
        return await self._update("POST", "/cancel")

    async def delete(self) -> None:
        await self._delete()


def _write_together(folder: Path, contents: dict[Path, bytes]) -> None:
    """Nothing in the folder is replaced until every file is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as partial:
        for path, content in contents.items():
            Path(partial, path.name).write_bytes(content)
        for path in contents:
            Path(partial, path.name).replace(path)
