"""Real jobs on three real workers, while the test kills its own processes at random."""

import io
import random
import sys
import time
from collections import Counter
from contextlib import suppress

import av
import httpx
import pytest
from PIL import Image

from mind2matter.jobs.records import DUE, WAITING
from mind2matter.jobs.statistics import queue_status
from tests.cluster import Cluster
from tests.processes import eventually
from tests.system.ply import splat_count

JOBS, KILL_EVERY, IN_FLIGHT = 200, 12, 12
WORKERS = "worker 1", "worker 2", "worker 3"
VICTIMS = [*WORKERS, *WORKERS, *["gateway", "redis"] * 4, "captioner", "captioner"]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}
PATIENCE_SECONDS = 3600  # this and the many retries are for a busy machine


def answer(http, method, path, **request):
    """Try again through an outage, as the client does."""

    def ask():
        with suppress(httpx.TransportError):
            reply = http.request(method, path, **request)
            return reply.status_code != 503 and reply.raise_for_status()

    return eventually(ask, patience=600, pause=0.2)


def assert_whole(files):
    assert splat_count(files["ply"]) > 500
    Image.open(io.BytesIO(files["preview"])).load()
    with av.open(io.BytesIO(files["turntable"])) as video:
        assert sum(1 for _ in video.decode()) == video.streams.video[0].frames


@pytest.mark.slow
def test_no_job_is_lost_or_published_twice(tmp_path):
    chance = random.Random(0)
    victims = chance.sample(VICTIMS, len(VICTIMS))
    kill_after = sorted(chance.sample(range(1, JOBS - 3), min(len(victims), JOBS // KILL_EVERY)))
    with Cluster(tmp_path, ONE_THREAD, retry_seconds=[1, 3, *[10] * 60]) as cluster:
        for name in "encoder", "captioner", "layout", "gateway":
            cluster.start_service(name)
        for name in WORKERS:
            cluster.start(name, [sys.executable, "-m", "tests.system.hasty_worker"])
        cluster.await_answer("/readyz")
        http, deadline = cluster.http, time.monotonic() + PATIENCE_SECONDS
        example = http.get("/example").json() | {"quality": "draft"}

        accepted, ended = [], {}
        while len(ended) < JOBS:
            assert time.monotonic() < deadline
            while len(accepted) < min(JOBS, len(ended) + IN_FLIGHT):
                number = len(accepted)
                sent = {
                    "json": example | {"seed": number},
                    "headers": {"idempotency-key": f"{number}"},
                }
                accepted.append(answer(http, "POST", "/reconstruct", **sent).json()["id"])
            time.sleep(chance.uniform(0.2, 1))
            if kill_after and len(ended) >= kill_after[0]:
                del kill_after[0]
                cluster.kill(victim := victims.pop())
                time.sleep(chance.uniform(0, 2))
                cluster.restart(victim)
            for job_id in set(accepted) - set(ended):
                job = answer(http, "GET", f"/jobs/{job_id}").json()
                if job["status"] not in ("queued", "running"):
                    ended[job_id] = job

        listed = answer(http, "GET", f"/jobs?limit={JOBS}").json()
        assert listed == {"jobs": [ended[job_id] for job_id in accepted[::-1]], "next": None}
        status = queue_status(cluster.jobs.redis)
        print(f"{len(VICTIMS) - len(victims)} kills: {status.ended}, retries {status.retries}")
        assert status.ended == Counter(job["status"] for job in ended.values())
        assert set(status.failures) <= {"worker_lost", "unreachable"}
        assert status.ended["succeeded"] >= 0.97 * JOBS
        assert not cluster.jobs.redis.exists(WAITING, DUE)
        for job in ended.values():
            if job["files"]:
                assert_whole({kind: http.get(url).content for kind, url in job["files"].items()})
                assert len(cluster.stored(job["id"])) == len(job["files"])
