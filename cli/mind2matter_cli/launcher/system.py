"""The whole system on one machine: four apps in this process, Redis and workers as children."""

import json
import os
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from mind2matter.errors import UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.store import open_store
from mind2matter.rest import Service
from mind2matter.scratch import scratch_folder
from mind2matter.settings import Settings
from mind2matter_cli.launcher.children import Children
from mind2matter_cli.launcher.hosting import (
    LOOPBACK,
    bind,
    in_background,
    load_server,
    require_guard,
    url_of,
)
from mind2matter_cli.launcher.redis_server import private_redis

INNER_SERVICES = "encoder", "captioner", "layout"
WORKER = [sys.executable, "-P", "-m", "mind2matter_cli", "worker"]
REDIS_START_SECONDS = 60
EXIT_SECONDS = 5  # for a worker to requeue its job and leave


@dataclass(frozen=True)
class System:
    url: str
    families: Sequence[Children]

    def supervise(self) -> None:
        while True:
            time.sleep(1)
            for children in self.families:
                children.restart_dead()


@contextmanager
def launch(settings: Settings, port: int, workers: int, host: str = LOOPBACK) -> Iterator[System]:
    """Start everything, wait until a job can run, and stop everything in the reverse order."""
    require_guard("gateway", host, settings)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with ExitStack() as stack:
        public = stack.enter_context(bind(host, port))
        inner = {name: stack.enter_context(bind(LOOPBACK, 0)) for name in INNER_SERVICES}
        wiring = {f"{name}_url": url_of(listener) for name, listener in inner.items()}
        # Other users of this machine, and their browsers, can reach loopback too.
        wiring["secret"] = settings.secret or secrets.token_urlsafe()
        redis_command = None
        if not settings.redis_url:
            redis_command, wiring["redis_url"] = stack.enter_context(
                private_redis(settings.data_dir)
            )
        hosts = [*settings.allowed_hosts, public.getsockname()[0]]
        settings = settings.model_copy(update={**wiring, "allowed_hosts": hosts})
        jobs = JobQueue(settings)
        open_store(settings).check()

        redis = stack.enter_context(closing(Children()))
        apps = stack.enter_context(ExitStack())
        crew = stack.enter_context(closing(Children(settings.drain_seconds + EXIT_SECONDS)))
        system = System(url_of(public), [redis, crew])
        if redis_command:
            redis.start(f"Redis (log in {settings.data_dir / 'redis'})", redis_command, {})
        _await(jobs.ping, system, REDIS_START_SECONDS if redis_command else 0)

        # The workers load their models while this process loads the others.
        for number in range(1, workers + 1):
            crew.start(f"worker {number}", WORKER, _worker_variables(settings, workers))
        for name, listener in {"gateway": public, **inner}.items():
            apps.enter_context(in_background(load_server(name, settings), listener))

        gateway = Service("gateway", system.url)
        _await(lambda: gateway.call("GET", "/readyz"), system)
        yield system


@contextmanager
def launch_alone(settings: Settings) -> Iterator[System]:
    """A quiet server for one command, which shares no queue or store, and keeps nothing."""
    with scratch_folder(Path(tempfile.gettempdir())) as data_dir:
        private = {"data_dir": data_dir, "redis_url": "", "store_url": "", "api_keys": {}}
        brief = {"log_level": "error", "drain_seconds": 0}
        with launch(settings.model_copy(update=private | brief), port=0, workers=1) as system:
            yield system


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


def _await(probe: Callable[[], object], system: System, patience: float = float("inf")) -> None:
    """There is no patience to set for a first download of weights, so by default wait for ever."""
    deadline = time.monotonic() + patience
    while True:
        for child in (child for children in system.families for child in children.dead()):
            message = f"{child.name} stopped at start, with status {child.process.returncode}"
            raise UnavailableError("cannot_start", message)
        try:
            probe()
            return
        except UnavailableError:
            if time.monotonic() > deadline:
                raise
        time.sleep(0.05)
