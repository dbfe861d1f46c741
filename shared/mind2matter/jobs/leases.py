"""An RQ worker that holds its job on a short lease, so that a killed worker's job runs again."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import rq
from redis import RedisError
from rq.executions import Execution
from rq.job import Job as Ticket
from rq.serializers import JSONSerializer

from mind2matter.jobs.queue import ATTEMPTS, LEASE_SECONDS, Claim, JobQueue, SupersededError
from mind2matter.jobs.store import ResultStore
from mind2matter.schemas.base import Problem

BEAT_SECONDS = 2

WORKER_LOST = Problem(
    code="worker_lost",
    message=f"the worker stopped during each of {ATTEMPTS} attempts, most often for lack of "
    "memory: see its log, or ask for a lower quality",
)

log = logging.getLogger(__name__)


class LeasedWorker(rq.SimpleWorker):
    """Runs `carry_out` in this process, where the models are loaded, for each job in turn."""

    def __init__(
        self, jobs: JobQueue, store: ResultStore, carry_out: Callable[[Claim], None]
    ) -> None:
        class OurTicket(Ticket):
            def perform(self) -> None:
                carry_out(jobs.claim(self.id))

        super().__init__(
            [jobs.rq],
            connection=jobs.redis,
            serializer=JSONSerializer,
            job_class=OurTicket,
            maintenance_interval=BEAT_SECONDS,
            log_job_description=False,
        )
        self.jobs, self.store = jobs, store

    @property
    def dequeue_timeout(self) -> int:
        return BEAT_SECONDS

    def get_heartbeat_ttl(self, job: Ticket, working_time: float = 0.0) -> int:
        return LEASE_SECONDS

    def subscribe(self) -> None:
        """RQ's remote commands act on a forked child, and we have none."""

    def perform_job(self, job: Ticket, queue: rq.Queue, execution: Execution) -> bool:
        done = threading.Event()

        def beat() -> None:
            while not done.wait(BEAT_SECONDS):
                with suppress(RedisError):  # the lease outlasts a short outage
                    self.maintain_heartbeats(job, execution)

        heart = threading.Thread(target=beat, daemon=True)
        heart.start()
        try:
            return super().perform_job(job, queue, execution)
        finally:
            done.set()
            heart.join()

    def handle_job_failure(
        self,
        job: Ticket,
        queue: rq.Queue,
        started_job_registry: Any = None,
        exc_string: str = "",
        execution: Execution | None = None,
    ) -> None:
        """A worker that has lost its lease leaves the job alone: it was requeued at the time."""
        leases = queue.started_job_registry.key
        if execution and self.connection.zscore(leases, execution.composite_key) is None:
            self.executions.pop(execution.id, None)
        else:
            super().handle_job_failure(job, queue, started_job_registry, exc_string, execution)

    def clean_registries(self) -> None:
        """Requeue the jobs whose lease ran out, and fail those that have no attempt left."""
        queue = self.jobs.rq
        # RQ's locks outlive a killed holder by up to 15 minutes, and nothing is requeued meanwhile.
        for lock in queue.registry_cleaning_key, queue.started_job_registry.cleanup_lock_key:
            if self.jobs.redis.ttl(lock) > LEASE_SECONDS:
                self.jobs.redis.expire(lock, LEASE_SECONDS)
        super().clean_registries()
        for job_id in queue.failed_job_registry.get_job_ids():
            with suppress(SupersededError):
                self.jobs.fail(self.jobs.claim(job_id), WORKER_LOST)
                self.store.discard(job_id)
                log.warning("job %s failed: %s", job_id, WORKER_LOST.message)
            with suppress(rq.exceptions.NoSuchJobError):  # another worker was faster
                queue.failed_job_registry.remove(job_id, delete_job=True)
