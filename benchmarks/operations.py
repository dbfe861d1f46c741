"""Polling, recovery, cancelling and refusals, with the default settings and a scripted worker."""

import asyncio
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

import aiohttp
import numpy as np
import psutil
import uvloop

from mind2matter.jobs.records import Record, listing_key, record_key
from mind2matter.schemas.jobs import Job
from tests.cluster import Cluster, submit, until
from tests.gateway.test_limits import HOSTILE, JSON
from tests.processes import eventually

KEY = "the-benchmarks-key"
CLIENTS, POLL_EVERY, SECONDS = 50, 0.1, 6

# As large as a finished job with ten labels and one object.
FINISHED = {
    "status": "succeeded",
    "caption": "A red car.",
    "decoding": {
        "labels": [{"label": "label", "probability": 0.1}] * 10,
        "verdict": "decoded",
        "epochs_used": 12,
    },
    "layout": {"objects": [{"prompt": "red car", "center": [0, 1, 0], "size": [1, 1, 1]}]},
    "files": {kind: f"scene.{kind}" for kind in ("ply", "compact", "turntable", "preview")},
}


def row(name: str, figure: str) -> None:
    print(f"| {name} | {figure} |", flush=True)


def store_jobs(cluster: Cluster, count: int) -> list[str]:
    records = [Record(job=Job.model_validate(FINISHED), owner="bench") for _ in range(count)]
    cluster.jobs.redis.mset({record_key(one.job.id): one.model_dump_json() for one in records})
    cluster.jobs.redis.zadd(listing_key("bench"), {one.entry: 0 for one in records})
    return [one.job.id for one in records]


async def poll(url: str, ids: list[str], followed: list[str], pause: float) -> list[float]:
    """Each client waits `pause` seconds on average, while `followed` have a stream open each."""
    milliseconds: list[float] = []
    headers, pool = {"authorization": f"Bearer {KEY}"}, aiohttp.TCPConnector(limit=0)

    async def client(seed: int) -> None:
        chance = random.Random(seed)
        await (await http.get(f"/jobs/{ids[0]}")).read()
        end = time.perf_counter() + SECONDS
        while time.perf_counter() < end:
            await asyncio.sleep(chance.uniform(0, 2 * pause))
            start = time.perf_counter()
            await (await http.get(f"/jobs/{chance.choice(ids)}")).read()
            milliseconds.append(1000 * (time.perf_counter() - start))

    async with (
        aiohttp.ClientSession(url, headers=headers, connector=pool, raise_for_status=True) as http,
        AsyncExitStack() as streams,
    ):
        for job_id in followed:
            reply = await streams.enter_async_context(http.get(f"/jobs/{job_id}/events"))
            streams.callback(asyncio.create_task(reply.read()).cancel)
        await asyncio.gather(*map(client, range(CLIENTS)))
    return milliseconds


def time_polling(
    cluster: Cluster, name: str, ids: list[str], followed: list[str], pause: float = POLL_EVERY
) -> None:
    gateway = psutil.Process(cluster.processes["gateway"].pid)
    before = sum(gateway.cpu_times()[:2])
    times = uvloop.run(poll(cluster.url, ids, followed, pause))
    each = 1000 * (sum(gateway.cpu_times()[:2]) - before) / len(times)
    middle, tail = np.percentile(times, [50, 99])
    figures = f"median {middle:.1f} ms, 99th percentile {tail:.1f} ms, {each:.2f} ms of gateway CPU"
    row(f"{CLIENTS} clients poll {name}", figures)


def seconds_until(act: Callable[[], object], done: Callable[[], object]) -> str:
    start = time.perf_counter()
    act()
    eventually(done, pause=0.01)
    return f"{time.perf_counter() - start:.2f} s"


def measure(cluster: Cluster) -> None:
    http, find = cluster.caller(KEY), cluster.jobs.find
    ids = store_jobs(cluster, 1000)
    time_polling(cluster, "1,000 stored jobs, ten times a second each", ids, [])
    ids += store_jobs(cluster, 9000)
    time_polling(cluster, "10,000 stored jobs, ten times a second each", ids, [])
    time_polling(cluster, "10,000 stored jobs, with no pause", ids, [], pause=0)
    running = submit(http, "until /nowhere")
    until(http, running, status="running")
    queued = [submit(http, "until /nowhere") for _ in range(25)]
    time_polling(
        cluster, "ten times a second, beside 50 event streams", ids, [running] * 25 + queued
    )

    for job_id in queued[1:]:
        http.post(f"/jobs/{job_id}/cancel")
    freed = seconds_until(
        lambda: http.post(f"/jobs/{running}/cancel"), lambda: find(queued[0]).job.progress
    )
    row("From a cancel until the worker runs the next job", freed)
    cluster.start_scripted_worker("spare")
    eventually(lambda: len(http.get("/status").json()["workers"]) == 2)
    again = seconds_until(
        lambda: cluster.kill("worker"), lambda: find(queued[0]).job.stage == "attempt 2"
    )
    row("From SIGKILL of a worker until its job runs again", again)
    http.post(f"/jobs/{queued[0]}/cancel")

    for kind, (path, body, headers, status) in HOSTILE.items():
        content, start = body(), time.perf_counter()
        assert http.post(path, content=content, headers=JSON | headers).status_code == status
        row(f"Refusing a hostile body: {kind}", f"{time.perf_counter() - start:.2f} s")


def main() -> None:
    settings = {"api_keys": {"bench": KEY}, "requests_per_minute": 10**6}
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), **settings) as cluster:
        cluster.start_scripted_worker()
        cluster.start_gateway()
        print("| What | Measured |\n|---|---|")
        measure(cluster)


if __name__ == "__main__":
    main()
