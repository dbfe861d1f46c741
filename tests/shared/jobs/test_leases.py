import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from mind2matter.jobs import queue
from mind2matter.schemas.jobs import Job, Order
from tests.processes import eventually, running


@pytest.fixture
def start_worker(redis_url, tmp_path):
    command = [sys.executable, Path(__file__).with_name("patient_worker.py"), redis_url, tmp_path]
    with ExitStack() as stack:
        yield lambda: stack.enter_context(running(command))


def test_a_job_passes_from_a_paused_worker_to_one_that_keeps_it(jobs, start_worker, tmp_path):
    job = jobs.submit(Job(caption="wait"), Order())
    first = start_worker()
    eventually(lambda: jobs.get(job.id).stage == "attempt 1")
    first.send_signal(signal.SIGSTOP)
    # RQ's locks, as a worker leaves them when it dies while tidying up.
    jobs.redis.set(jobs.rq.registry_cleaning_key, 1, ex=899)
    jobs.redis.set(jobs.rq.started_job_registry.cleanup_lock_key, 1, ex=300)
    start_worker()
    eventually(lambda: jobs.get(job.id).stage == "attempt 2")

    first.send_signal(signal.SIGCONT)
    time.sleep(5)  # longer than a lease, with the first worker idle and looking for lost jobs
    (tmp_path / "go").touch()
    eventually(lambda: jobs.get(job.id).status == "succeeded")
    assert jobs.attempt(job.id) == 2
    eventually(lambda: not jobs.redis.keys(f"rq:*{job.id}*"))


def test_a_job_that_kills_every_worker_fails_and_the_queue_moves_on(
    jobs, start_worker, monkeypatch
):
    monkeypatch.setattr(queue, "ATTEMPTS", 2)
    poison = jobs.submit(Job(caption="kill the worker"), Order())
    harmless = jobs.submit(Job(caption="A cat."), Order())
    for _ in range(2):
        assert start_worker().wait(120) == -signal.SIGKILL
    start_worker()
    assert eventually(lambda: jobs.get(poison.id).error).code == "worker_lost"
    assert jobs.get(poison.id).status == "failed"
    assert jobs.get(harmless.id).status == "succeeded"
    assert jobs.live_workers()
