"""The whole system on one machine: four apps in this process, Redis and workers as children."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from mind2matter.errors import UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.rest import Service
from mind2matter.settings import Settings
from mind2matter_cli.launcher.children import Children
from mind2matter_cli.launcher.hosting import LOOPBACK, bind, in_background, load_server, url_of
from mind2matter_cli.launcher.redis_server import private_redis

INNER_SERVICES = "encoder", "captioner", "layout"
REDIS_START_SECONDS = 60


@dataclass(frozen=True)
class System:
    url: str
    children: Children

    def supervise(self) -> None:
        while True:
            time.sleep(1)
            self.children.restart_dead()


@contextmanager
def launch(settings: Settings, port: int, workers: int) -> Iterator[System]:
    """Start everything, wait until a job can run, and stop everything afterwards."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        public = stack.enter_context(bind(LOOPBACK, port))
        inner = {name: stack.enter_context(bind(LOOPBACK, 0)) for name in INNER_SERVICES}
        urls = {f"{name}_url": url_of(listener) for name, listener in inner.items()}
        redis_command = None
        if not settings.redis_url:
            redis_command, urls["redis_url"] = stack.enter_context(private_redis(settings.data_dir))
        settings = settings.model_copy(update=urls)

        apps = stack.enter_context(ExitStack())  # they outlast the workers, which call them
        children = stack.enter_context(closing(Children()))
        jobs = JobQueue(settings.redis_url)
        if redis_command:
            children.start(f"Redis (log in {settings.data_dir / 'redis'})", redis_command, {})
            _await(jobs.ping, children, REDIS_START_SECONDS)
        jobs.ping()

        # The workers load their models while this process loads the others.
        command = [sys.executable, "-P", "-m", "mind2matter_cli", "worker"]
        for number in range(1, workers + 1):
            children.start(f"worker {number}", command, _worker_variables(settings, workers))
        for name, listener in {"gateway": public, **inner}.items():
            apps.enter_context(in_background(load_server(name, settings), listener))

        gateway = Service("gateway", url_of(public))
        _await(lambda: gateway.call("GET", "/readyz"), children)
        yield System(url_of(public), children)


def _worker_variables(settings: Settings, workers: int) -> dict[str, str]:
    """Our settings, and a share of the cores unless the user has chosen one."""
    variables = {
        f"MIND2MATTER_{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in settings.model_dump(mode="json", exclude_none=True).items()
    }
    if workers > 1:
        share = str(max(1, (os.cpu_count() or 1) // workers))
        for name in "OMP_NUM_THREADS", "NUMBA_NUM_THREADS":
            variables[name] = os.environ.get(name, share)
    return variables


def _await(probe: Callable[[], object], children: Children, patience: float = float("inf")) -> None:
    """There is no patience to set for a first download of weights, so by default wait for ever."""
    deadline = time.monotonic() + patience
    while True:
        for child in children.dead():
            message = f"{child.name} stopped at start, with status {child.process.returncode}"
            raise UnavailableError("cannot_start", message)
        try:
            probe()
            return
        except UnavailableError:
            if time.monotonic() > deadline:
                raise
        time.sleep(0.1)
