"""Every change that a job can undergo, each as one Redis transaction on its record.

RQ hands out tickets, one for each attempt, and the record says which ticket counts. So a ticket
that is lost, doubled or held by a worker that fell asleep can neither lose a job nor end it twice.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

import rq
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq.serializers import JSONSerializer

from mind2matter.errors import BusyError, InputError, NotFoundError
from mind2matter.jobs import records, statistics
from mind2matter.jobs.records import DUE, EXPIRING, WAITING, Record, reaching_redis, record_key
from mind2matter.logs import about_job
from mind2matter.schemas.base import Problem
from mind2matter.schemas.jobs import Order
from mind2matter.settings import Settings

MAX_LOSSES = 3  # a job that takes its worker down this often is the cause
TIME_LIMIT_SECONDS = 24 * 3600
PREVIEW_LINGERS_SECONDS = 60  # a page may ask for one just after the end
TICKET_LINGERS_SECONDS = 60
QUEUE_FULL_SECONDS = 10

WORKER_LOST = Problem(
    code="worker_lost",
    message=f"the worker stopped during each of {MAX_LOSSES} attempts, most often for lack of "
    "memory: see its log, or ask for a lower quality",
)

Result = TypeVar("Result")

log = logging.getLogger(__name__)


class SupersededError(Exception):
    """The job has ended, or has passed to another attempt."""


class JobQueue:
    """Every method raises `QueueUnavailableError` while Redis is down."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        with records.reading_url():
            # One retry replaces a connection that a restart of Redis has broken.
            self.redis: Any = Redis.from_url(
                settings.redis_url, retry=Retry(NoBackoff(), 1), **records.TIMEOUTS
            )
        self.rq = rq.Queue("mind2matter", connection=self.redis, serializer=JSONSerializer)

    def ping(self) -> bool:
        with reaching_redis():
            return self.redis.ping()

    def find(self, job_id: str) -> Record | None:
        with reaching_redis():
            text = self.redis.get(record_key(job_id))
        return text and Record.read(text)

    # What callers do

    def admit(self, record: Record) -> Record | None:
        """The job that this request has made before, if any. Raises if a new one cannot enter."""
        with reaching_redis():
            return self._admit(self.redis, record)

    def submit(self, record: Record, order: Order) -> Record:
        job, key = record.job, record.idempotency

        def add(redis: Any) -> Record:
            if redis.exists(record_key(job.id)):  # the reply to a first try was lost
                return record
            if earlier := self._admit(redis, record):
                return earlier
            job.created = datetime.fromtimestamp(records.clock(redis), UTC)
            self._write(redis, record)
            redis.set(records.order_key(job.id), order.model_dump_json())
            redis.zadd(records.listing_key(record.owner), {record.entry: 0})
            if key:
                redis.set(key, job.id)
            self._issue_ticket(redis, record, at_front=False)
            return record

        watched = filter(None, (record_key(job.id), key))
        with reaching_redis():
            return self.redis.transaction(add, *watched, value_from_callable=True)

    def cancel(self, job_id: str) -> None:
        """A job that has ended stays as it is. A worker learns of it at its next report."""

        def cancel(redis: Any, record: Record, now: float) -> None:
            if not record.job.ended:
                queued, record.job.status = record.job.status == "queued", "canceled"
                self._end(redis, record, now)
                if queued:
                    self._withdraw_ticket(redis, record)
                    # Not at once: a worker may have just taken it.
                    redis.expire(rq.job.Job.key_for(record.ticket), TICKET_LINGERS_SECONDS)

        self._change(job_id, cancel)

    def delete(self, job_id: str) -> None:
        """Forget the job, and have its files swept once no worker can be writing them."""

        def delete(redis: Any, record: Record, now: float) -> None:
            redis.multi()
            keys = record_key(job_id), records.preview_key(job_id), record.idempotency
            redis.delete(*filter(None, keys))
            redis.zrem(records.listing_key(record.owner), record.entry)
            redis.zadd(EXPIRING, {job_id: now + self.settings.lease_seconds})
            redis.set(records.ERASED, 1)
            redis.publish(records.CHANGES, job_id)

        self.cancel(job_id)
        self._change(job_id, delete)

    # What workers do. Each raises `SupersededError` unless its attempt is the current one.

    def claim(self, ticket: str) -> tuple[Record, Order]:
        def claim(redis: Any, record: Record, now: float) -> tuple[Record, Order]:
            job = record.job
            if not (order := redis.get(records.order_key(job.id))):  # canceled since we read it
                raise SupersededError(ticket)
            job.status, job.stage = "running", "starting"
            job.seconds = {"queued": round(now - job.created.timestamp(), 3)}
            self._write(redis, record, due=now + self.settings.lease_seconds)
            return record, Order.model_validate_json(order)

        return self._change_attempt(ticket, "queued", claim)

    def renew(self, ticket: str) -> None:
        def renew(redis: Any, record: Record, now: float) -> None:
            redis.multi()
            redis.zadd(DUE, {record.job.id: now + self.settings.lease_seconds})

        self._change_attempt(ticket, "running", renew)

    def save(self, ours: Record, preview: bytes | None = None) -> None:
        """Publish the worker's copy of the record, which may end the job."""

        def save(redis: Any, record: Record, now: float) -> None:
            ours.revision = record.revision
            if ours.job.ended:
                return self._end(redis, ours, now)
            self._write(redis, ours, due=now + self.settings.lease_seconds)
            if preview:
                redis.set(records.preview_key(ours.job.id), preview)

        self._change_attempt(ours.ticket, "running", save)

    def hand_back(self, ticket: str) -> None:
        """Requeue at once. A worker's shutdown is no fault of the job's, so it is not counted."""

        def hand_back(redis: Any, record: Record, now: float) -> None:
            self._requeue(redis, record, "shutdown")

        self._change_attempt(ticket, "running", hand_back)

    def retry_later(self, ticket: str, problem: Problem) -> None:
        """After a passing fault: wait longer each time, and in the end fail with its cause."""

        def retry(redis: Any, record: Record, now: float) -> None:
            waits = self.settings.retry_seconds[record.setbacks :]
            record.setbacks += 1
            if waits:
                self._requeue(redis, record, problem.code, due=now + waits[0])
            else:
                record.job.status, record.job.error = "failed", problem
                self._end(redis, record, now)

        self._change_attempt(ticket, "running", retry)

    # What any process does, once a second

    def recover(self) -> None:
        """Requeue the jobs whose lease or back-off has run out, or whose ticket was lost."""
        with reaching_redis():
            now = records.clock(self.redis)
            if self.redis.zcard(WAITING) != self.rq.count:
                self._notice_lost_tickets(now)
            for job_id in map(bytes.decode, self.redis.zrangebyscore(DUE, "-inf", now)):
                with about_job(job_id), suppress(NotFoundError):
                    if self._change(job_id, self._recover):
                        log.warning("its worker went silent")

    def _notice_lost_tickets(self, now: float) -> None:
        """A worker may die between taking a ticket and claiming its job."""
        tickets = set(map(records.job_of, self.rq.get_job_ids()))
        for job_id in set(map(bytes.decode, self.redis.zrange(WAITING, 0, -1))) - tickets:
            with suppress(NotFoundError):
                self._change(job_id, self._await_claim)

    def _await_claim(self, redis: Any, record: Record, now: float) -> None:
        if record.job.status == "queued" and self.rq.get_job_position(record.ticket) is None:
            redis.multi()
            redis.zadd(DUE, {record.job.id: now + self.settings.lease_seconds}, nx=True)

    def _recover(self, redis: Any, record: Record, now: float) -> bool:
        """Whether a lease was lost."""
        due = redis.zscore(DUE, record.job.id)
        if due is None or due > now:  # renewed, or another process was faster
            return False
        if record.job.status == "queued":
            self._write(redis, record)
            self._withdraw_ticket(redis, record)
            self._issue_ticket(redis, record, at_front=True)
            return False
        record.losses += 1
        if record.losses < MAX_LOSSES:
            self._requeue(redis, record, WORKER_LOST.code)
        else:
            record.job.status, record.job.error = "failed", WORKER_LOST
            self._end(redis, record, now)
        return True

    # The parts of a transaction

    def _change(self, job_id: str, change: Callable[[Any, Record, float], Result]) -> Result:
        """`change` is run again if the record changes under it."""

        def attempt(redis: Any) -> Result:
            if not (text := redis.get(record_key(job_id))):
                raise records.no_job(job_id)
            return change(redis, Record.read(text), records.clock(redis))

        with reaching_redis():
            return self.redis.transaction(attempt, record_key(job_id), value_from_callable=True)

    def _change_attempt(
        self, ticket: str, status: str, change: Callable[[Any, Record, float], Result]
    ) -> Result:
        def fenced(redis: Any, record: Record, now: float) -> Result:
            if (record.ticket, record.job.status) != (ticket, status):
                raise SupersededError(ticket)
            return change(redis, record, now)

        try:
            return self._change(records.job_of(ticket), fenced)
        except NotFoundError:
            raise SupersededError(ticket) from None

    def _admit(self, redis: Any, record: Record) -> Record | None:
        job_id = record.idempotency and redis.get(record.idempotency)
        if job_id and (earlier := self.find(job_id.decode())):
            if earlier.fingerprint != record.fingerprint:
                message = f"this Idempotency-Key made job {earlier.job.id} from another request"
                raise InputError("idempotency_mismatch", f"{message}; use a new key")
            return earlier
        if redis.zcard(WAITING) >= self.settings.max_queue:
            message = f"{self.settings.max_queue} jobs are waiting, which is the limit; try later"
            raise BusyError("queue_full", message, QUEUE_FULL_SECONDS)
        return None

    def _write(self, redis: Any, record: Record, due: float | None = None) -> None:
        """Ends the reading half of a transaction. The sorted sets follow from the record."""
        job = record.job
        record.revision += 1
        redis.multi()
        redis.set(record_key(job.id), record.model_dump_json())
        waiting_since = job.created.timestamp() if job.status == "queued" else None
        for key, time in (WAITING, waiting_since), (DUE, due):
            if time is None:
                redis.zrem(key, job.id)
            else:
                redis.zadd(key, {job.id: time})
        redis.publish(records.CHANGES, job.id)

    def _requeue(self, redis: Any, record: Record, cause: str, due: float | None = None) -> None:
        record.attempt += 1
        record.job.status, record.job.stage = "queued", "retrying"
        self._write(redis, record, due)
        statistics.count_retry(redis, cause)
        if due is None:
            self._issue_ticket(redis, record, at_front=True)

    def _end(self, redis: Any, record: Record, now: float) -> None:
        job = record.job
        job.expires = datetime.fromtimestamp(now, UTC) + timedelta(self.settings.retention_days)
        self._write(redis, record)
        redis.delete(records.order_key(job.id))
        redis.expire(records.preview_key(job.id), PREVIEW_LINGERS_SECONDS)
        redis.zadd(EXPIRING, {job.id: job.expires.timestamp()})
        statistics.count_end(redis, job)

    def _issue_ticket(self, redis: Any, record: Record, at_front: bool) -> None:
        self.rq.enqueue_call(
            "mind2matter.job",  # only a name: our workers never import what Redis tells them to
            job_id=record.ticket,
            timeout=TIME_LIMIT_SECONDS,
            result_ttl=0,
            failure_ttl=TICKET_LINGERS_SECONDS,
            at_front=at_front,
            pipeline=redis,
        )

    def _withdraw_ticket(self, redis: Any, record: Record) -> None:
        for key in self.rq.key, self.rq.intermediate_queue_key:
            redis.lrem(key, 0, record.ticket)
