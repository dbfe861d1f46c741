"""Totals kept in Redis beside the jobs, so that any gateway can report on all the workers."""

from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate
from typing import Any

from mind2matter.jobs.records import COUNTS, DUE, WAITING, WORKERS, clock, reaching_redis
from mind2matter.schemas.jobs import Job, QueueStatus, StageTimes

BOUNDS = 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 1800  # seconds


def count_retry(redis: Any, cause: str) -> None:
    redis.hincrby(COUNTS, f"retries {cause}")


def count_end(redis: Any, job: Job) -> None:
    redis.hincrby(COUNTS, f"ended {job.status}")
    if job.error:
        redis.hincrby(COUNTS, f"failures {job.error.code}")
    if job.status == "succeeded":
        for stage, seconds in job.seconds.items():
            redis.hincrbyfloat(COUNTS, f"seconds {stage}", seconds)
            redis.hincrby(COUNTS, f"slot-{bisect_left(BOUNDS, seconds)} {stage}")


def live_workers(redis: Any) -> list[str]:
    """The host and process id of each. RQ itself lists a killed worker for minutes."""
    with reaching_redis():
        return [name.decode() for name in redis.zrangebyscore(WORKERS, clock(redis), "+inf")]


def queue_status(redis: Any) -> QueueStatus:
    with reaching_redis():
        now = clock(redis)
        reads = redis.pipeline().zcard(WAITING).zrange(WAITING, 0, 0, withscores=True)
        depth, oldest, running, counts = reads.zdiff([DUE, WAITING]).hgetall(COUNTS).execute()
    totals: dict[str, dict[str, Any]] = defaultdict(dict)
    for field, value in counts.items():
        kind, name = field.decode().split(" ", 1)
        totals[kind][name] = float(value)
    return QueueStatus(
        queued=depth,
        running=len(running),
        oldest_wait=max(now - oldest[0][1], 0) if oldest else 0,
        workers=live_workers(redis),
        ended=totals["ended"],
        failures=totals["failures"],
        retries=totals["retries"],
        stages={stage: _times(stage, totals) for stage in totals["seconds"]},
    )


def _times(stage: str, totals: dict[str, dict[str, Any]]) -> StageTimes:
    *within, jobs = accumulate(totals[f"slot-{i}"].get(stage, 0) for i in range(len(BOUNDS) + 1))
    bounded = dict(zip(map(str, BOUNDS), within, strict=True))
    return StageTimes(jobs=jobs, seconds=totals["seconds"][stage], within=bounded)
