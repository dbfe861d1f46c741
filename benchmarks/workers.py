"""Whether a second one-thread worker doubles the jobs done, and whether a worker's memory grows."""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

from mind2matter.jobs.statistics import live_workers, queue_status
from mind2matter.settings import Settings
from tests.cluster import Cluster, submit, until
from tests.processes import COMMAND, eventually

CAPTIONS = "A house.", "A red car.", "A teapot.", "A guitar."
ONE_THREAD = {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}
JOBS_EACH = 12


def add_worker(cluster: Cluster, number: int) -> psutil.Process:
    # These jobs have captions already, so any service that answers can stand in for the captioner.
    stand_in = cluster.settings["layout_url"]
    process = cluster.start(f"worker {number}", [*COMMAND, "worker"], captioner_url=stand_in)
    eventually(lambda: len(live_workers(cluster.jobs.redis)) == number, patience=900)
    run_jobs(cluster, len(CAPTIONS) * number)
    return psutil.Process(process.pid)


def run_jobs(cluster: Cluster, count: int) -> float:
    """The seconds that so many drafts take."""
    start = time.perf_counter()
    ids = [submit(cluster.http, caption) for caption in islice(cycle(CAPTIONS), count)]

    def idle() -> bool:
        status = queue_status(cluster.jobs.redis)
        return status.queued == status.running == 0

    eventually(idle, patience=3600, pause=0.1)
    seconds = time.perf_counter() - start
    for job_id in ids:
        until(cluster.http, job_id, status="succeeded")
    return seconds


def throughput(cluster: Cluster) -> None:
    print("| Workers | Drafts a minute | Against one |\n|---|---|---|")
    rates = []
    for workers in 1, 2:
        add_worker(cluster, workers)
        rates.append(60 * JOBS_EACH * workers / run_jobs(cluster, JOBS_EACH * workers))
        print(f"| {workers} | {rates[-1]:.1f} | {rates[-1] / rates[0]:.2f} |", flush=True)


def memory(cluster: Cluster, jobs: int) -> None:
    print("| Jobs done | Resident MB | Open files | Threads |\n|---|---|---|---|")
    worker = add_worker(cluster, 1)
    for done in range(20, jobs + 1, 20):
        run_jobs(cluster, 20)
        resident = worker.memory_info().rss / 1e6
        print(
            f"| {done} | {resident:.0f} | {worker.num_fds()} | {worker.num_threads()} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, metavar="JOBS", help="follow one worker instead")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(Path(folder), ONE_THREAD, library_dir=Settings().library_dir) as cluster,
    ):
        cluster.start_service("layout")
        cluster.start_gateway()
        if args.memory:
            memory(cluster, args.memory)
        else:
            throughput(cluster)


if __name__ == "__main__":
    main()
