"""A container's health check: succeeds if a worker on this host has a heartbeat."""

import socket
import sys

from mind2matter.jobs.queue import JobQueue
from mind2matter.settings import Settings

if __name__ == "__main__":
    sys.exit(socket.gethostname() not in JobQueue(Settings().redis_url).live_workers())
