"""Whether a job could run now, and if not, which part is missing."""

import asyncio
from collections.abc import Awaitable, Sequence

from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.rest import AsyncService
from mind2matter.schemas.base import Problem
from mind2matter.schemas.jobs import Readiness
from mind2matter.settings import Settings

PROBE_SECONDS = 2


def inner_services(settings: Settings) -> tuple[AsyncService, AsyncService, AsyncService]:
    return (
        AsyncService("encoder", settings.encoder_url),
        AsyncService("captioner", settings.captioner_url),
        AsyncService("layout", settings.layout_url),
    )


async def check_readiness(jobs: JobQueue, services: Sequence[AsyncService]) -> Readiness:
    probes: dict[str, Awaitable[object]] = {
        "redis": asyncio.to_thread(jobs.ping),
        **{part.name: part.call("GET", "/healthz", timeout=PROBE_SECONDS) for part in services},
        "worker": asyncio.to_thread(_require_worker, jobs),
    }
    parts = dict(zip(probes, await asyncio.gather(*map(_outcome, probes.values())), strict=True))
    faults = "; ".join(dict.fromkeys(outcome for outcome in parts.values() if outcome != "ok"))
    error = Problem(code="not_ready", message=faults) if faults else None
    return Readiness(parts=parts, error=error)


def _require_worker(jobs: JobQueue) -> None:
    if not jobs.live_workers():
        message = "no worker is ready: wait while it loads, or start `mind2matter worker`"
        raise UnavailableError("no_worker", message)


async def _outcome(probe: Awaitable[object]) -> str:
    try:
        await probe
    except Mind2MatterError as error:
        return error.message
    return "ok"
