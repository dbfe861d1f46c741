"""One worker's attempt at one job: what it reports on the way, and how it ends."""

import contextvars
import logging
import math
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter.jobs.checkpoint import Checkpoint, checkpoints_of
from mind2matter.jobs.queue import JobQueue, SupersededError
from mind2matter.jobs.records import QueueUnavailableError
from mind2matter.jobs.store import Store
from mind2matter.schemas.base import Problem
from mind2matter.schemas.layout import Layout
from mind2matter.schemas.scene import Provenance
from mind2matter.scratch import scratch_folder

REPORT_SECONDS = 0.25  # the optimiser takes many steps a second, and each report is a disk write
OUTAGE_SECONDS = 60  # how long a result waits for Redis to come back

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class Built(NamedTuple):
    files: dict[str, str]  # what each file is, with its name in the folder
    layout: Layout | None = None
    provenance: Provenance | None = None


Build = Callable[["Attempt", Path], Built]  # fills the folder


class _OutOfTimeError(Exception):
    """The worker is shutting down, and the job has not finished."""


class Attempt:
    """Making one claims the job, or raises `SupersededError`."""

    def __init__(self, jobs: JobQueue, store: Store, ticket: str) -> None:
        self._jobs, self._store = jobs, store
        self.record, self.order = jobs.claim(ticket)
        self.job = self.record.job
        self.checkpoint = Checkpoint(store, self.record, jobs.settings.checkpoint_seconds)
        self.deadline = math.inf  # a shutdown sets it
        self.reported_at = self._entered_at = time.monotonic()
        self._preview: bytes | None = None

    def run(self, build: Build) -> None:
        """End or requeue the job. If Redis stays down, the lease runs out and does the latter."""
        log.info("attempt %d started", self.record.attempt)
        try:
            self._build(build)
        except SupersededError:
            log.info("attempt %d dropped: canceled, or passed on", self.record.attempt)
        except QueueUnavailableError as error:
            log.error("attempt %d abandoned: %s", self.record.attempt, error)
        with suppress(UnavailableError):  # what is left goes when the job expires
            self._tidy()

    def report(self, stage: str, fraction: float) -> None:
        """Raises where the work is no longer wanted."""
        self.job.progress = max(self.job.progress, round(fraction, 3))
        now = time.monotonic()
        if stage != self.job.stage:
            self._enter(stage)
        elif now - self.reported_at < REPORT_SECONDS and not self._preview:
            return
        with suppress(QueueUnavailableError):  # the work can outlast a restart of Redis
            self._jobs.save(self.record, self._preview)
            self._preview = None
        self.reported_at = time.monotonic()
        if now > self.deadline:
            raise _OutOfTimeError

    def preview(self, jpeg: bytes) -> None:
        """It goes out with the next report."""
        self._preview = jpeg
        self.record.previews += 1

    def wait_for(self, call: Callable[[], Result]) -> Result:
        """Make a slow call to another service, and still notice a cancellation or a shutdown."""
        outcome: Future[Result] = Future()

        def make_call() -> None:
            try:
                outcome.set_result(call())
            except Exception as error:
                outcome.set_exception(error)

        # Not an executor's thread, which an exit would wait for.
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=[make_call], daemon=True).start()
        while wait([outcome], REPORT_SECONDS).not_done:
            self.report(self.job.stage, 0)
        return outcome.result()

    def _build(self, build: Build) -> None:
        job, ticket = self.job, self.record.ticket
        try:
            if self.record.setbacks:  # if the store was the fault, do not build in vain again
                self.wait_for(self._store.check)
            with scratch_folder(Path(tempfile.gettempdir())) as folder:
                built = build(self, folder)
                self.report("storing", 0)
                for name in built.files.values():
                    self.wait_for(partial(self._put, folder / name))
        except SupersededError:
            raise
        except _OutOfTimeError:
            log.info("requeued, since this worker is stopping")
            return self._jobs.hand_back(ticket)
        except Exception as error:
            problem = _problem_of(error)
            passing = isinstance(error, UnavailableError) or problem.code == "disk_failed"
            unexpected = problem.code == "internal_error"
            log.warning("attempt failed: %s", problem.message, exc_info=unexpected)
            if passing:
                return _patiently(lambda: self._jobs.retry_later(ticket, problem))
            job.status, job.error = "failed", problem
        else:
            self._enter("done")
            job.status, job.progress = "succeeded", 1
            job.files, job.layout, job.provenance = built
        _patiently(lambda: self._jobs.save(self.record))
        log.info("%s", job.status)

    def _put(self, path: Path) -> None:
        with path.open("rb") as file:
            self._store.put(self.record.stored(path.name), file)

    def _enter(self, stage: str) -> None:
        now, seconds, left = time.monotonic(), self.job.seconds, self.job.stage
        seconds[left] = round(seconds.get(left, 0) + now - self._entered_at, 3)
        self.job.stage, self._entered_at = stage, now

    def _tidy(self) -> None:
        """Ask Redis what counts: a write may have succeeded though its reply was lost."""
        job_id = self.job.id
        record = self._jobs.find(job_id)
        if record is None or record.job.status in ("failed", "canceled"):
            self._store.remove(job_id)
        elif record.job.status == "succeeded":
            for attempt in range(1, record.attempt):
                self._store.remove(f"{job_id}/{attempt}")
            if record.checkpoint or record.attempt > 1:
                self._store.remove(checkpoints_of(job_id))


def _patiently(write: Callable[[], None]) -> None:
    deadline = time.monotonic() + OUTAGE_SECONDS
    while time.monotonic() < deadline:
        with suppress(QueueUnavailableError):
            return write()
        time.sleep(REPORT_SECONDS)
    write()


def _problem_of(error: Exception) -> Problem:
    if isinstance(error, Mind2MatterError):
        return Problem(code=error.code, message=error.message)
    if isinstance(error, OSError) and error.strerror:
        return Problem(code="disk_failed", message=f"the worker's disk failed: {error.strerror}")
    message = f"the worker failed with {type(error).__name__}; its log has the cause"
    return Problem(code="internal_error", message=message)
