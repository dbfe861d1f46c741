"""A container's health check: succeeds if a worker on this host has a heartbeat."""

import socket
import sys

from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.statistics import live_workers
from mind2matter.settings import Settings

if __name__ == "__main__":
    hosts = [worker.split()[0] for worker in live_workers(JobQueue(Settings()).redis)]
    sys.exit(socket.gethostname() not in hosts)
