"""A worker with a short lease and no models, whose jobs do what their captions say."""

import os
import signal
import sys
import time
from pathlib import Path

from mind2matter.jobs import leases
from mind2matter.jobs.progress import Progress
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.store import ResultStore

leases.LEASE_SECONDS, leases.BEAT_SECONDS = 3, 1
jobs, folder = JobQueue(sys.argv[1]), Path(sys.argv[2])


def carry_out(claim):
    progress = Progress(jobs, claim)
    if claim.job.caption == "kill the worker":
        os.kill(os.getpid(), signal.SIGKILL)
    while claim.job.caption == "wait" and not (folder / "go").exists():
        progress.report(f"attempt {claim.attempt}", 0.5)
        time.sleep(0.05)
    progress.finish()


leases.LeasedWorker(jobs, ResultStore(folder), carry_out).work(logging_level="WARNING")
