"""The record of each job, and its place in the RQ queue.

The record is a Redis hash: `job` is what users see, `order` what the worker needs (dropped when
the job ends), and `attempt` the number of the one attempt that may write. RQ carries only the id.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import rq
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq.serializers import JSONSerializer

from mind2matter.errors import InputError, NotFoundError, UnavailableError
from mind2matter.schemas.base import Problem
from mind2matter.schemas.jobs import Job, Order

ATTEMPTS = 3  # a job that takes its worker down this often is the cause
LEASE_SECONDS = 10  # a worker that is silent for this long has lost its job
TIME_LIMIT_SECONDS = 24 * 3600


class SupersededError(Exception):
    """The job has ended, or has passed to another worker."""


class QueueUnavailableError(UnavailableError):
    """Redis is down, or refuses to write."""


@dataclass(frozen=True)
class Claim:
    """One attempt at a job."""

    job: Job
    order: Order
    attempt: int


class JobQueue:
    """Every method raises `QueueUnavailableError` while Redis is down."""

    def __init__(self, redis_url: str) -> None:
        try:
            # One retry replaces a connection that a restart of Redis has broken.
            self.redis: Any = Redis.from_url(
                redis_url, socket_timeout=5, socket_connect_timeout=2, retry=Retry(NoBackoff(), 1)
            )
        except ValueError as error:
            message = (
                f"set MIND2MATTER_REDIS_URL to a server, such as redis://127.0.0.1:6379: {error}"
            )
            raise InputError("bad_setting", message) from error
        self.rq = rq.Queue("mind2matter", connection=self.redis, serializer=JSONSerializer)

    def submit(self, job: Job, order: Order) -> Job:
        """Record and queue the job in one transaction."""
        with _reaching_redis(), self.redis.pipeline() as transaction:
            record = {"job": job.model_dump_json(), "order": order.model_dump_json(), "attempt": 0}
            transaction.multi()
            transaction.hset(_key(job.id), mapping=record)
            self.rq.enqueue_call(
                "mind2matter.job",  # only a name: our workers never import what Redis tells them to
                job_id=job.id,
                timeout=TIME_LIMIT_SECONDS,
                result_ttl=0,
                failure_ttl=-1,
                retry=rq.Retry(ATTEMPTS - 1, enqueue_at_front=True),
                pipeline=transaction,
            )
            transaction.execute()
        return self.get(job.id)

    def get(self, job_id: str) -> Job:
        with _reaching_redis():
            text = self.redis.hget(_key(job_id), "job")
            if text is None:
                raise NotFoundError("no_job", f"there is no job {job_id[:64]!r} on this server")
            job = Job.model_validate_json(text)
            ahead = None if job.ended else self.rq.get_job_position(job_id)
        if ahead is not None:  # also where its worker died and it waits for another
            job.status, job.stage, job.queue_position = "queued", "queued", ahead + 1
        return job

    def attempt(self, job_id: str) -> int:
        """The latest attempt, which in a job that succeeded is the one that made its files."""
        with _reaching_redis():
            return int(self.redis.hget(_key(job_id), "attempt"))

    def claim(self, job_id: str) -> Claim:
        """Begin an attempt. From now on, no earlier one can write."""

        def take(transaction: Any) -> Claim:
            job, order, attempt = transaction.hmget(_key(job_id), "job", "order", "attempt")
            if order is None:
                raise SupersededError(job_id)
            transaction.multi()
            transaction.hincrby(_key(job_id), "attempt")
            return Claim(
                Job.model_validate_json(job), Order.model_validate_json(order), int(attempt) + 1
            )

        with _reaching_redis():
            return self.redis.transaction(take, _key(job_id), value_from_callable=True)

    def save(self, claim: Claim) -> None:
        """Publish `claim.job`, unless the attempt has been superseded."""
        key = _key(claim.job.id)

        def write(transaction: Any) -> None:
            current = transaction.hget(key, "attempt") == str(claim.attempt).encode()
            if not (current and transaction.hexists(key, "order")):
                raise SupersededError(claim.job.id)
            transaction.multi()
            transaction.hset(key, "job", claim.job.model_dump_json())
            if claim.job.ended:
                transaction.hdel(key, "order")

        with _reaching_redis():
            self.redis.transaction(write, key)

    def fail(self, claim: Claim, problem: Problem) -> None:
        claim.job.status, claim.job.error, claim.job.files = "failed", problem, None
        self.save(claim)

    def live_workers(self) -> list[str | None]:
        """The host of each. RQ itself lists a killed worker for minutes."""
        with _reaching_redis():
            workers = rq.Worker.all(queue=self.rq)
        since = datetime.now(UTC) - timedelta(seconds=LEASE_SECONDS)
        return [one.hostname for one in workers if (one.last_heartbeat or since) > since]

    def ping(self) -> bool:
        with _reaching_redis():
            return self.redis.ping()


def _key(job_id: str) -> str:
    return f"mind2matter:job:{job_id}"


@contextmanager
def _reaching_redis() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        message = f"Redis cannot be used ({error}): start it, or correct MIND2MATTER_REDIS_URL"
        raise QueueUnavailableError("redis_unavailable", message) from error
