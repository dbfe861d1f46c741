import json
import zlib
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mind2matter.errors import InputError, NotFoundError
from mind2matter.jobs.queue import MAX_LOSSES, JobQueue, SupersededError
from mind2matter.jobs.records import DUE, ERASED, EXPIRING, WAITING, Record, record_key
from mind2matter.jobs.statistics import queue_status
from mind2matter.jobs.store import FolderStore
from mind2matter.jobs.upkeep import sweep_expired
from mind2matter.schemas.base import Problem
from mind2matter.schemas.jobs import Job, Order
from mind2matter.settings import Settings
from tests.processes import eventually

AWAY = Problem(code="unreachable", message="the captioner is away")


def submit(jobs, caption="A cat."):
    return jobs.submit(Record(job=Job(caption=caption), owner=""), Order(seed=7))


def take_ticket(jobs):
    return jobs.redis.lpop(jobs.rq.key).decode()


def run_out(jobs, key=DUE):
    for job_id in jobs.redis.zrange(key, 0, -1):
        jobs.redis.zadd(key, {job_id: 0})


def succeed(jobs, record):
    jobs.save(
        record.model_copy(update={"job": record.job.model_copy(update={"status": "succeeded"})})
    )


def test_a_waiting_job_never_expires_and_is_not_a_pickle(jobs):
    record = submit(jobs)
    assert {jobs.redis.ttl(key) for key in jobs.redis.keys(f"*{record.job.id}*")} == {-1}
    assert json.loads(zlib.decompress(jobs.redis.hget(f"rq:job:{record.ticket}", "data")))


def test_a_worker_that_lost_its_lease_can_change_nothing(jobs):
    submit(jobs)
    sleeper, _ = jobs.claim(take_ticket(jobs))
    run_out(jobs)
    jobs.recover()
    successor, order = jobs.claim(take_ticket(jobs))
    before = jobs.find(sleeper.job.id)
    for write in (
        lambda: succeed(jobs, sleeper),
        lambda: jobs.save(sleeper, b"picture"),
        lambda: jobs.renew(sleeper.ticket),
        lambda: jobs.claim(sleeper.ticket),
        lambda: jobs.hand_back(sleeper.ticket),
        lambda: jobs.retry_later(sleeper.ticket, AWAY),
    ):
        with pytest.raises(SupersededError):
            write()
    assert jobs.find(sleeper.job.id) == before
    assert (successor.attempt, order.seed) == (2, 7)


def test_a_ticket_that_was_taken_and_never_claimed_is_issued_again_at_the_front(jobs):
    first, second = submit(jobs), submit(jobs)
    take_ticket(jobs)
    jobs.recover()
    run_out(jobs)
    jobs.recover()
    assert jobs.rq.get_job_ids() == [first.ticket, second.ticket]


STEPS = "submit", "claim", "drop ticket", "succeed", "stumble", "hand back", "run out", "cancel"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 9)), min_size=10, max_size=30))
def test_whatever_happens_each_job_ends_exactly_once(jobs, steps):
    jobs.redis.flushall()
    jobs.redis.config_set("appendfsync", "no")
    ids, held, endings = [submit(jobs).job.id], [], {}

    def do(step, pick):
        if step == "submit":
            ids.append(submit(jobs).job.id)
        elif step == "cancel":
            jobs.cancel(ids[pick % len(ids)])
        elif step == "run out":
            run_out(jobs)
            jobs.recover()
        elif step in ("claim", "drop ticket") and jobs.rq.count:
            ticket = take_ticket(jobs)
            if step == "claim":
                held.append(jobs.claim(ticket)[0])
        elif step == "succeed" and held:
            succeed(jobs, held[pick % len(held)])
        elif step == "stumble" and held:
            jobs.retry_later(held[pick % len(held)].ticket, AWAY)
        elif step == "hand back" and held:
            jobs.hand_back(held[pick % len(held)].ticket)

    calm = [("run out", 0)] * 2 + [("claim", 0), ("succeed", -1)] * (len(steps) + 1)
    for step in *steps, *calm:
        with suppress(SupersededError):
            do(*step)
        for record in map(jobs.find, ids):
            if record.job.ended or record.job.id in endings:
                assert endings.setdefault(record.job.id, record) == record
    assert set(endings) == set(ids)
    assert sum(queue_status(jobs.redis).ended.values()) == len(ids)
    assert not jobs.redis.exists(WAITING, DUE) and not jobs.redis.keys("mind2matter:order:*")


def test_handing_back_is_never_held_against_a_job(jobs):
    job_id = submit(jobs).job.id
    for _ in range(MAX_LOSSES + 3):
        jobs.hand_back(jobs.claim(take_ticket(jobs))[0].ticket)
    assert jobs.find(job_id).job.status == "queued"


def test_a_passing_fault_waits_out_its_back_off(cluster):
    jobs = JobQueue(Settings(**cluster.settings | {"retry_seconds": [600]}))
    submit(jobs)
    jobs.retry_later(jobs.claim(take_ticket(jobs))[0].ticket, AWAY)
    jobs.recover()
    assert (jobs.rq.count, queue_status(jobs.redis).queued) == (0, 1)
    run_out(jobs)
    jobs.recover()
    assert jobs.rq.count == 1


def test_an_expired_job_goes_from_the_store_and_from_redis_and_its_log(cluster, jobs):
    kept, old = submit(jobs, "a kept caption"), submit(jobs, "a private caption")
    store = FolderStore(cluster.folder / "data")
    (store.root / old.job.id).mkdir()
    jobs.cancel(old.job.id)
    sweep_expired(jobs, store)
    assert jobs.find(old.job.id).job.expires > old.job.created

    run_out(jobs, EXPIRING)
    sweep_expired(jobs, store)
    assert not jobs.redis.keys(f"mind2matter:*{old.job.id}") and not list(store.root.iterdir())
    assert jobs.redis.ttl(f"rq:job:{old.ticket}") > 0  # it holds the id alone
    assert not jobs.redis.exists(EXPIRING, ERASED) and jobs.find(kept.job.id)
    with pytest.raises(NotFoundError):
        jobs.cancel(old.job.id)

    def on_disk():
        with suppress(FileNotFoundError):
            files = (cluster.folder / "data" / "redis").rglob("*")
            return b"".join(path.read_bytes() for path in files if path.is_file())

    eventually(lambda: (text := on_disk()) and b"a private caption" not in text)


def test_a_record_from_a_newer_version_is_still_read(jobs):
    record = submit(jobs)
    newer = record.model_dump(mode="json") | {"novelty": 1}
    newer["job"]["novelty"] = 2
    jobs.redis.set(record_key(record.job.id), json.dumps(newer))
    assert jobs.find(record.job.id) == record


def test_a_missing_redis_url_names_the_setting():
    with pytest.raises(InputError, match="MIND2MATTER_REDIS_URL"):
        JobQueue(Settings(redis_url=""))
