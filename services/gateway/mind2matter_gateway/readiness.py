"""Whether a job could run now, and if not, which part is missing."""

import asyncio
from collections.abc import Awaitable

from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.statistics import live_workers
from mind2matter.jobs.store import Store
from mind2matter.schemas.base import Problem
from mind2matter.schemas.jobs import Readiness
from mind2matter_gateway.inner import NAMES, InnerServices

PROBE_SECONDS = 2


async def check_readiness(
    jobs: JobQueue, store: Store, inner: InnerServices, causes: bool = True
) -> Readiness:
    """The `causes` name inner addresses and folders, so they are not for strangers."""
    probes: dict[str, Awaitable[object]] = {
        "redis": asyncio.to_thread(jobs.ping),
        "store": asyncio.to_thread(store.check),
        **{name: inner.get(name, "/healthz", PROBE_SECONDS) for name in NAMES},
        "worker": asyncio.to_thread(_require_worker, jobs),
    }

    async def outcome(name: str) -> str:
        try:
            await probes[name]
        except Mind2MatterError as error:
            return error.message if causes else f"{name} is down"
        return "ok"

    parts = dict(zip(probes, await asyncio.gather(*map(outcome, probes)), strict=True))
    faults = "; ".join(dict.fromkeys(outcome for outcome in parts.values() if outcome != "ok"))
    error = Problem(code="not_ready", message=faults) if faults else None
    return Readiness(parts=parts, error=error)


def _require_worker(jobs: JobQueue) -> None:
    if not live_workers(jobs.redis):
        message = "no worker is ready: wait while it loads, or start `mind2matter worker`"
        raise UnavailableError("no_worker", message)
