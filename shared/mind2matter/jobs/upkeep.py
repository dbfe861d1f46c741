"""Chores that every gateway and worker does in the background, so that no one process is needed."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from redis import ResponseError

from mind2matter.errors import NotFoundError, UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.records import ERASED, EXPIRING, clock, reaching_redis
from mind2matter.jobs.store import Store

BEATS_IN_A_LEASE = 10
SWEEP_BATCH = 200
REWRITE_SECONDS = 60  # at most this often, since a rewrite copies all that Redis holds

log = logging.getLogger(__name__)


@contextmanager
def repeating(chore: Callable[[], None], jobs: JobQueue) -> Iterator[None]:
    """Do `chore` at once and then ten times a lease, through any outage, in a thread of its own."""
    stop = threading.Event()

    def repeat() -> None:
        failing = False
        while not stop.is_set():
            try:
                chore()
                failing = False
            except Exception as error:
                if not failing:
                    log.warning("%s", error, exc_info=not isinstance(error, UnavailableError))
                failing = True
            stop.wait(jobs.settings.lease_seconds / BEATS_IN_A_LEASE)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(1)


class Recovery:
    """No worker can renew its lease while Redis is down, so each gets time to do so afterwards."""

    def __init__(self, jobs: JobQueue) -> None:
        self._jobs, self._resume_at = jobs, 0.0

    def __call__(self) -> None:
        try:
            if time.monotonic() < self._resume_at:
                self._jobs.ping()
            else:
                self._jobs.recover()
        except UnavailableError:
            self._resume_at = time.monotonic() + self._jobs.settings.lease_seconds / 2
            raise


def sweep_expired(jobs: JobQueue, store: Store) -> None:
    """An id leaves the set only after its files have gone, so an outage merely delays this."""
    redis = jobs.redis
    with reaching_redis():
        expired = redis.zrangebyscore(EXPIRING, "-inf", clock(redis), 0, SWEEP_BATCH)
        for job_id in map(bytes.decode, expired):
            with suppress(NotFoundError):
                jobs.delete(job_id)
            store.remove(job_id)
            redis.zrem(EXPIRING, job_id)
        # Redis's append-only file holds every caption and embedding until it is rewritten.
        if redis.exists(ERASED) and redis.set(f"{ERASED}:lately", 1, nx=True, ex=REWRITE_SECONDS):
            try:
                redis.pipeline().delete(ERASED).bgrewriteaof().execute()
            except ResponseError:  # an earlier one is under way, or a managed Redis forbids it
                redis.set(ERASED, 1)
