"""Faults of workers, Redis and the disk. The leases are short here, and nothing else differs."""

import signal
from pathlib import Path

import pytest

from mind2matter.jobs.queue import MAX_LOSSES
from tests.cluster import Cluster, submit, until
from tests.processes import eventually


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    settings = {"lease_seconds": 2, "retry_seconds": [0], "checkpoint_seconds": 0.1}
    with Cluster(tmp_path_factory.mktemp("recovery"), **settings) as cluster:
        cluster.start_gateway()
        yield cluster


@pytest.fixture
def cluster(shared):
    yield shared
    for name in shared.processes.keys() - {"redis", "gateway"}:
        shared.kill(name)


def checkpointed(cluster, gate):
    job_id = submit(cluster.http, f"until {gate}")
    eventually(lambda: cluster.jobs.find(job_id).checkpoint)
    return job_id


def test_a_killed_workers_job_goes_on_from_its_checkpoint(cluster, gate):
    cluster.start_scripted_worker("first")
    job_id = checkpointed(cluster, gate)
    cluster.kill("first")
    before = cluster.http.get(f"/jobs/{job_id}").json()["progress"]
    cluster.start_scripted_worker("second")
    assert until(cluster.http, job_id, stage="attempt 2")["progress"] >= before > 0
    gate.touch()
    text = cluster.http.get(until(cluster.http, job_id, status="succeeded")["files"]["ply"]).text
    assert text.startswith("attempt 2") and "from step 0" not in text
    eventually(lambda: cluster.stored(job_id) == ["2/scene.ply"])
    assert not list((cluster.folder / "tmp").rglob("*.ply"))


def test_a_paused_worker_that_wakes_changes_nothing_and_works_on(cluster, gate):
    sleeper = cluster.start_scripted_worker("sleeper")
    job_id = checkpointed(cluster, gate)
    sleeper.send_signal(signal.SIGSTOP)
    gate.touch()
    cluster.start_scripted_worker("second")
    job = until(cluster.http, job_id, status="succeeded")
    cluster.kill("second")
    sleeper.send_signal(signal.SIGCONT)
    until(cluster.http, submit(cluster.http, "A cat."), status="succeeded")
    assert cluster.http.get(f"/jobs/{job_id}").json() == job
    assert cluster.stored(job_id) == ["2/scene.ply"]


@pytest.mark.slow
def test_a_build_that_hangs_loses_its_lease(cluster):
    for name in "first", "second":
        cluster.start_scripted_worker(name)
    job = until(cluster.http, submit(cluster.http, "hang"), status="succeeded")
    assert cluster.stored(job["id"]) == ["2/scene.ply"]


@pytest.mark.slow
def test_a_silent_build_keeps_its_lease(cluster):
    cluster.start_scripted_worker(lease_seconds=3)
    job = until(cluster.http, submit(cluster.http, "sleep 4"), status="succeeded")
    assert cluster.jobs.find(job["id"]).attempt == 1


@pytest.mark.slow
def test_a_job_that_kills_every_worker_fails_and_the_queue_moves_on(cluster):
    poison, harmless = submit(cluster.http, "crash"), submit(cluster.http, "A cat.")
    for _ in range(MAX_LOSSES):
        assert cluster.start_scripted_worker().wait(300) == -signal.SIGKILL
    assert until(cluster.http, poison, status="failed")["error"]["code"] == "worker_lost"
    cluster.start_scripted_worker()
    until(cluster.http, harmless, status="succeeded")


def test_sigterm_lets_a_short_job_finish(cluster, gate):
    worker = cluster.start_scripted_worker(drain_seconds=600)
    job_id, later = checkpointed(cluster, gate), submit(cluster.http, "A cat.")
    worker.terminate()
    gate.touch()
    assert worker.wait(120) == 0
    assert [cluster.jobs.find(one).job.status for one in (job_id, later)] == ["succeeded", "queued"]
    cluster.jobs.cancel(later)


def test_sigterm_requeues_a_long_job_at_once_and_ends_an_idle_worker(cluster, gate):
    worker = cluster.start_scripted_worker(drain_seconds=0)
    job_id = checkpointed(cluster, gate)
    worker.terminate()
    assert worker.wait(120) == 0
    assert cluster.http.get(f"/jobs/{job_id}").json()["queue_position"] == 1
    assert cluster.jobs.find(job_id).losses == 0
    gate.touch()
    worker = cluster.start_scripted_worker()
    until(cluster.http, job_id, status="succeeded")
    worker.terminate()
    assert worker.wait(120) == 0


def test_a_gateway_that_is_stopped_ends_its_streams_and_loses_no_job(cluster):
    job_id = submit(cluster.http, "A cat.")
    with cluster.http.stream("GET", f"/jobs/{job_id}/events") as stream:
        next(lines := stream.iter_lines())
        cluster.processes["gateway"].terminate()
        assert '"status":"queued"' in "".join(lines)  # a stream that was cut would raise
    cluster.processes["gateway"].wait(120)
    assert not [line for line in cluster.log("gateway") if line["level"] == "error"]
    cluster.start_gateway()
    assert cluster.http.post(f"/jobs/{job_id}/cancel").json()["status"] == "canceled"


def test_while_redis_is_down_callers_get_503_and_then_all_resumes(cluster, gate):
    http = cluster.http
    cluster.start_scripted_worker()
    running, queued = checkpointed(cluster, gate), submit(http, "A cat.")
    with http.stream("GET", f"/jobs/{queued}/events") as stream:
        cluster.kill("redis")
        gate.touch()
        for reply in http.get(f"/jobs/{running}"), http.post("/generate", json={"caption": "A."}):
            assert (reply.status_code, reply.json()["error"]["code"]) == (503, "redis_unavailable")
            assert reply.headers["retry-after"]
        cluster.restart("redis")
        assert b'"status":"succeeded"' in stream.read()
    until(http, running, status="succeeded")

    cluster.kill("redis")  # now with the worker idle
    cluster.restart("redis")
    eventually(cluster.jobs.ping)
    until(http, submit(http, "A cat."), status="succeeded")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's always-full device")
def test_a_full_disk_fails_the_job_with_the_cause_and_later_jobs_succeed(cluster):
    job_id = submit(cluster.http, "A cat.")
    for attempt in "12":
        (folder := cluster.folder / "data" / "results" / job_id / attempt).mkdir(parents=True)
        (folder / "scene.ply.partial").symlink_to("/dev/full")
    cluster.start_scripted_worker()
    job = until(cluster.http, job_id, status="failed")
    assert "No space left on device" in job["error"]["message"]
    assert (job["files"], cluster.stored(job_id)) == (None, [])
    until(cluster.http, submit(cluster.http, "A cat."), status="succeeded")
