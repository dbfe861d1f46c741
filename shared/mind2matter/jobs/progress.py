"""Publish the stage and progress of a running job, and time its stages."""

import time
from contextlib import suppress

from mind2matter.jobs.queue import Claim, JobQueue, QueueUnavailableError

REPORT_SECONDS = 0.25  # the optimiser takes many steps a second, and each report is a disk write


class Progress:
    def __init__(self, jobs: JobQueue, claim: Claim) -> None:
        self._jobs, self._claim = jobs, claim
        self._job = claim.job
        self._job.status, self._job.stage, self._job.seconds = "running", "starting", {}
        self._entered = self._reported = time.monotonic()

    def report(self, stage: str, fraction: float) -> None:
        """Raises `SupersededError` where the work is no longer wanted."""
        self._job.progress = max(self._job.progress, round(fraction, 3))
        if stage != self._job.stage:
            self._enter(stage)
        elif time.monotonic() - self._reported < REPORT_SECONDS:
            return
        with suppress(QueueUnavailableError):  # the work can outlast a restart of Redis
            self._jobs.save(self._claim)
        self._reported = time.monotonic()

    def finish(self) -> None:
        self._enter("done")
        self._job.status, self._job.progress = "succeeded", 1
        self._jobs.save(self._claim)

    def _enter(self, stage: str) -> None:
        now, seconds, left = time.monotonic(), self._job.seconds, self._job.stage
        seconds[left] = round(seconds.get(left, 0) + now - self._entered, 3)
        self._job.stage, self._entered = stage, now
