"""An RQ worker that holds its job on a short lease, so that a killed worker's job runs again."""

import os
import socket
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from types import FrameType

import rq
from redis import RedisError
from rq.exceptions import StopRequested
from rq.job import Job as Ticket
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from mind2matter.jobs.attempt import Attempt, Build
from mind2matter.jobs.queue import JobQueue, SupersededError
from mind2matter.jobs.records import WORKERS, clock, job_of, reaching_redis
from mind2matter.jobs.store import Store
from mind2matter.jobs.upkeep import Recovery, repeating
from mind2matter.logs import about_job
from mind2matter.scratch import sweep

STALL_SECONDS = 900  # a build that reports nothing for this long has hung, and loses its lease
RECONNECT_SECONDS = 1


class LeasedWorker(rq.SimpleWorker):
    """Runs `build` in this process, where the models are loaded, for each job in turn."""

    max_connection_wait_time = RECONNECT_SECONDS

    def __init__(self, jobs: JobQueue, store: Store, build: Build) -> None:
        carry_out = self._carry_out

        class OurTicket(Ticket):
            def perform(self) -> None:
                carry_out(self.id)

        with reaching_redis():
            super().__init__(
                [jobs.rq], connection=jobs.redis, serializer=JSONSerializer, job_class=OurTicket
            )
        self._jobs, self._store, self._build = jobs, store, build
        self._label = f"{socket.gethostname()} {os.getpid()}"
        self._attempt: Attempt | None = None

    def serve(self) -> None:
        """Until SIGTERM or SIGINT. RQ's own loop gives up at most faults of Redis."""
        sweep(Path(tempfile.gettempdir()))
        with repeating(self._beat, self._jobs), repeating(Recovery(self._jobs), self._jobs):
            while not self._stop_requested:
                with suppress(RedisError, StopRequested):
                    try:
                        self.work(logging_level="WARNING")
                    finally:
                        time.sleep(0 if self._stop_requested else RECONNECT_SECONDS)
        with suppress(RedisError):
            self.connection.zrem(WORKERS, self._label)

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        """The job in hand gets a few seconds to finish, and is then requeued."""
        self._stop_requested = True
        if self._attempt:
            deadline = time.monotonic() + self._jobs.settings.drain_seconds
            self._attempt.deadline = min(self._attempt.deadline, deadline)
        elif self.get_state() != WorkerStatus.BUSY:
            raise StopRequested

    def register_birth(self) -> None:
        self.connection.delete(self.key)  # after an outage, RQ takes our old entry for a rival's
        super().register_birth()

    def subscribe(self) -> None:
        """RQ's remote commands act on a forked child, and we have none."""

    @property
    def dequeue_timeout(self) -> int:
        return 3  # under the socket's timeout; a new ticket ends the wait at once

    def _carry_out(self, ticket: str) -> None:
        with about_job(job_of(ticket)), suppress(SupersededError):
            self._attempt = Attempt(self._jobs, self._store, ticket)
            try:
                if self._stop_requested:
                    self._attempt.deadline = 0
                self._attempt.run(self._build)
            finally:
                self._attempt = None

    def _beat(self) -> None:
        attempt = self._attempt
        if attempt and time.monotonic() - attempt.reported_at > STALL_SECONDS:
            return
        with reaching_redis():
            now = clock(self.connection)
            beat = self._jobs.redis.pipeline().zremrangebyscore(WORKERS, "-inf", now)
            beat.zadd(WORKERS, {self._label: now + self._jobs.settings.lease_seconds}).execute()
        if attempt:
            with suppress(SupersededError):
                self._jobs.renew(attempt.record.ticket)
