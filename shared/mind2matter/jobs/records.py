"""What Redis holds for the jobs, and under which keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from pydantic import BaseModel
from redis import RedisError

from mind2matter.errors import InputError, NotFoundError, UnavailableError
from mind2matter.schemas.jobs import Job

# Sorted sets of job ids. Times are Redis's own, so that the machines' clocks need not agree.
WAITING = "mind2matter:waiting"  # the queued jobs, by when they were submitted
DUE = "mind2matter:due"  # by when a lease or a back-off runs out
EXPIRING = "mind2matter:expiring"  # by when the record and the files are to go
WORKERS = "mind2matter:workers"  # of "host pid", by when their last heartbeat runs out
COUNTS = "mind2matter:counts"  # a hash of totals, for the metrics
CHANGES = "mind2matter:changes"  # a channel, which names each job as it changes
ERASED = "mind2matter:erased"  # set while Redis's log on disk holds a deleted job

TIMEOUTS = {"socket_timeout": 5, "socket_connect_timeout": 2}


class QueueUnavailableError(UnavailableError):
    """Redis is down, or refuses to write."""


class Record(BaseModel):
    """A job, and what only the servers know of it. Its `files` are names, not yet URLs."""

    job: Job
    owner: str  # the name of the key that submitted it; empty on a server without keys
    idempotency: str | None = None  # the Redis key that leads here
    fingerprint: str = ""  # a hash of the request
    revision: int = 0
    attempt: int = 1  # no other attempt may write
    losses: int = 0  # attempts whose worker went silent
    setbacks: int = 0  # attempts that met a passing fault
    previews: int = 0
    checkpoint: int | None = None  # the attempt that saved the newest
    parts: dict[str, str] = {}  # of the provenance, known before the scene is

    @classmethod
    def read(cls, text: bytes) -> Self:
        """During an upgrade, a newer process may have written fields that this one lacks."""
        return cls.model_validate_json(text, extra="ignore")

    @property
    def ticket(self) -> str:
        """The id under which RQ queues this attempt."""
        return f"{self.job.id}-{self.attempt}"

    @property
    def entry(self) -> str:
        """Its line in its owner's listing, which sorts by age and serves as a cursor."""
        return f"{self.job.created:%Y%m%d%H%M%S%f}-{self.job.id}"

    def stored(self, name: str) -> str:
        """The name in the store of one of this attempt's files."""
        return f"{self.job.id}/{self.attempt}/{name}"


def job_of(ticket: str) -> str:
    return ticket.partition("-")[0]


def record_key(job_id: str) -> str:
    return f"mind2matter:job:{job_id}"


def order_key(job_id: str) -> str:
    return f"mind2matter:order:{job_id}"


def preview_key(job_id: str) -> str:
    return f"mind2matter:preview:{job_id}"


def listing_key(owner: str) -> str:
    return f"mind2matter:listing:{owner}"


def idempotency_key(owner: str, key: str) -> str:
    return f"mind2matter:idempotency:{owner}:{key}"


def no_job(job_id: str) -> NotFoundError:
    """Another's job gets the same answer as one that never was."""
    return NotFoundError("no_job", f"there is no job {job_id[:64]!r}; it may have expired")


def clock(redis: Any) -> float:
    seconds, microseconds = redis.time()
    return seconds + microseconds / 1e6


@contextmanager
def reading_url() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        message = f"set MIND2MATTER_REDIS_URL to a server, such as redis://127.0.0.1:6379: {error}"
        raise InputError("bad_setting", message) from error


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        # A failed pipeline quotes its command, which may hold a job.
        cause = str(error).rpartition("caused error: ")[2]
        message = f"Redis cannot be used ({cause}): start it, or correct MIND2MATTER_REDIS_URL"
        raise QueueUnavailableError("redis_unavailable", message) from None
