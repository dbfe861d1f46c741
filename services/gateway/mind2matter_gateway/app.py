"""The public API: its parts, its guards and the routes that report on it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware

from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.reading import JobReader
from mind2matter.jobs.statistics import queue_status
from mind2matter.jobs.store import open_store
from mind2matter.jobs.upkeep import Recovery, repeating, sweep_expired
from mind2matter.schemas.jobs import QueueStatus, Readiness
from mind2matter.settings import Settings
from mind2matter.web import create_service
from mind2matter_gateway import metrics
from mind2matter_gateway.access import KeyGuard
from mind2matter_gateway.events import JobEvents
from mind2matter_gateway.inner import InnerServices
from mind2matter_gateway.job_routes import add_job_routes
from mind2matter_gateway.origins import OriginGuard
from mind2matter_gateway.page import add_page
from mind2matter_gateway.readiness import check_readiness
from mind2matter_gateway.submission_routes import add_submission_routes


def create_app(settings: Settings) -> FastAPI:
    jobs, reader, store = JobQueue(settings), JobReader(settings), open_store(settings)
    inner, events = InnerServices(settings), JobEvents(reader, lambda: app.state.stopping())

    @asynccontextmanager
    async def running(app: FastAPI) -> AsyncIterator[None]:
        listening = asyncio.create_task(events.listen())
        with repeating(Recovery(jobs), jobs), repeating(partial(sweep_expired, jobs, store), jobs):
            async with inner:
                yield
        listening.cancel()
        await reader.redis.aclose()

    app = create_service("Mind2Matter", lifespan=running)
    app.state.stopping = lambda: False  # the host knows better; ASGI has no message for it
    add_submission_routes(app, jobs, reader, inner)
    add_job_routes(app, jobs, reader, events, store)

    @app.get("/readyz", responses={503: {"model": Readiness}})
    async def ready(request: Request, response: Response) -> Readiness:
        """503 until a job can run."""
        readiness = await check_readiness(jobs, store, inner, causes=bool(request.state.caller))
        response.status_code = 503 if readiness.error else 200
        return readiness

    @app.get("/status")
    def status() -> QueueStatus:
        """The queue, the workers and the totals, over all keys."""
        return queue_status(jobs.redis)

    @app.get("/metrics", response_class=Response)
    def prometheus() -> Response:
        """`/status`, for Prometheus."""
        return Response(metrics.exposition(status()), media_type=metrics.MEDIA_TYPE)

    add_page(app)
    _guard(app, settings)
    return app


def _guard(app: FastAPI, settings: Settings) -> None:
    """The last to be added is the first to see a request."""
    app.add_middleware(KeyGuard, settings=settings)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["Authorization", "Idempotency-Key", "Last-Event-ID", "Range"],
            expose_headers=["Location", "Retry-After"],
        )
    if settings.api_keys:  # which no other site's page can know
        app.openapi = partial(_asking_for_a_key, app.openapi)  # type: ignore[method-assign]
    else:
        app.add_middleware(OriginGuard, settings=settings)


def _asking_for_a_key(describe: Any) -> dict[str, Any]:
    description = describe()
    description["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return description | {"security": [{"key": []}]}
