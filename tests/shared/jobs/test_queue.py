import json
import zlib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mind2matter.jobs.progress import Progress

from mind2matter.errors import InputError, NotFoundError, UnavailableError
from mind2matter.jobs.queue import JobQueue, SupersededError
from mind2matter.schemas.base import Problem
from mind2matter.schemas.jobs import Job, Order
from tests.processes import redis_server


def test_jobs_know_their_place_in_the_queue(jobs):
    assert [jobs.submit(Job(), Order()).queue_position for _ in range(3)] == [1, 2, 3]


def test_an_unknown_job_is_not_found(jobs):
    with pytest.raises(NotFoundError, match="no job 'abc'"):
        jobs.get("abc")


def test_a_waiting_job_never_expires_and_is_not_a_pickle(jobs):
    job = jobs.submit(Job(), Order())
    assert {jobs.redis.ttl(key) for key in jobs.redis.keys(f"*{job.id}*")} == {-1}
    assert json.loads(zlib.decompress(jobs.redis.hget(f"rq:job:{job.id}", "data")))


def test_only_the_latest_attempt_can_write(jobs):
    job = jobs.submit(Job(), Order(seed=7))
    first, second = jobs.claim(job.id), jobs.claim(job.id)
    first.job.caption, second.job.caption = "first", "second"
    jobs.save(second)
    with pytest.raises(SupersededError):
        jobs.save(first)
    assert (jobs.get(job.id).caption, second.order.seed) == ("second", 7)


def test_a_job_ends_once_and_forgets_its_order(jobs):
    job = jobs.submit(Job(), Order())
    claim = jobs.claim(job.id)
    Progress(jobs, claim).finish()
    with pytest.raises(SupersededError):
        jobs.fail(claim, Problem(code="late", message="too late"))
    with pytest.raises(SupersededError):
        jobs.claim(job.id)
    assert jobs.get(job.id).status == "succeeded"
    assert not jobs.redis.hexists(f"mind2matter:job:{job.id}", "order")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.lists(st.tuples(st.booleans(), st.sampled_from("abc"), st.floats(0, 1)), max_size=8))
def test_progress_never_falls_even_when_a_job_starts_again(jobs, reports):
    job = jobs.submit(Job(), Order())
    progress, seen = Progress(jobs, jobs.claim(job.id)), []
    for again, stage, fraction in reports:
        if again:
            progress = Progress(jobs, jobs.claim(job.id))
        progress.report(stage, fraction)
        seen.append(jobs.get(job.id).progress)
    assert seen == sorted(seen)


def test_a_queued_job_survives_a_kill_of_redis(tmp_path):
    with redis_server(tmp_path) as (url, process):
        job = JobQueue(url).submit(Job(caption="A cat."), Order())
        process.kill()
        process.wait()
        with pytest.raises(UnavailableError, match="Redis cannot be used"):
            JobQueue(url).get(job.id)
    with redis_server(tmp_path) as (url, _):
        assert JobQueue(url).get(job.id) == job


def test_a_missing_redis_url_names_the_setting():
    with pytest.raises(InputError, match="MIND2MATTER_REDIS_URL"):
        JobQueue("")
