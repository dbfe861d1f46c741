"""The routes under `/jobs`. Each first finds the job among the caller's own."""

import asyncio
import logging
from contextlib import suppress
from typing import Annotated

from fastapi import FastAPI, Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from mind2matter.errors import NotFoundError, UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.reading import JobReader
from mind2matter.jobs.records import Record
from mind2matter.jobs.store import Store
from mind2matter.logs import about_job
from mind2matter.schemas.jobs import Job, JobPage
from mind2matter_gateway.downloads import PRIVATE, download
from mind2matter_gateway.events import JobEvents, event_id
from mind2matter_gateway.links import linked

UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}

log = logging.getLogger(__name__)


def add_job_routes(
    app: FastAPI, jobs: JobQueue, reader: JobReader, events: JobEvents, store: Store
) -> None:
    async def own(request: Request, job_id: str) -> Record:
        return await reader.get(job_id, request.state.caller.name)

    @app.get("/jobs/{job_id}")
    async def get_job(request: Request, job_id: str) -> Job:
        """Poll this until `status` is final, or follow `events`."""
        return linked(await own(request, job_id), request.state.caller)

    @app.get("/jobs")
    async def list_jobs(
        request: Request,
        limit: Annotated[int, Query(ge=1, le=200)] = 20,
        cursor: Annotated[str | None, Query(pattern=r"^(\d+-[0-9a-f]+)?$")] = None,
    ) -> JobPage:
        """The caller's jobs, newest first. `cursor` is the `next` of the page before."""
        caller = request.state.caller
        page, following = await reader.page(caller.name, limit, cursor)
        return JobPage(jobs=[linked(record, caller) for record in page], next=following)

    @app.post("/jobs/{job_id}/cancel")
    async def cancel_job(request: Request, job_id: str) -> Job:
        """Stop the job. One that has ended stays as it is."""
        await own(request, job_id)
        await asyncio.to_thread(jobs.cancel, job_id)
        return await get_job(request, job_id)

    @app.delete("/jobs/{job_id}", status_code=204)
    async def delete_job(request: Request, job_id: str) -> None:
        """Stop the job, and remove its embedding, caption and files."""
        await own(request, job_id)
        await asyncio.to_thread(jobs.delete, job_id)
        with about_job(job_id), suppress(UnavailableError):  # the sweep removes them later
            log.info("deleted")
            await asyncio.to_thread(store.remove, job_id)

    @app.get("/jobs/{job_id}/events", response_class=StreamingResponse)
    async def follow_job(
        request: Request, job_id: str, last_event_id: Annotated[str | None, Header()] = None
    ) -> Response:
        """Server-sent events, each the whole job, until it ends."""
        record = await own(request, job_id)
        if record.job.ended and last_event_id == event_id(record):
            return Response(status_code=204)  # tells a browser to stop reconnecting
        stream = events.stream(job_id, request.state.caller)
        return StreamingResponse(stream, headers=UNBUFFERED, media_type="text/event-stream")

    @app.get("/jobs/{job_id}/progress.jpg", response_class=Response)
    async def get_preview(request: Request, job_id: str) -> Response:
        """The newest picture of a running job."""
        job = (await own(request, job_id)).job
        if not (jpeg := await reader.preview(job_id)):
            raise NotFoundError("no_preview", f"the job is {job.status}, and has no preview")
        return Response(jpeg, headers=PRIVATE, media_type="image/jpeg")

    @app.get("/jobs/{job_id}/{name}", response_class=Response)
    async def get_file(request: Request, job_id: str, name: str) -> Response:
        """One of the job's `files`."""
        record = await own(request, job_id)
        if name not in (record.job.files or {}).values():
            message = f"the job is {record.job.status}, and has no {name[:64]!r}"
            raise NotFoundError("no_file", message)
        byte_range = request.headers.get("range")
        return await asyncio.to_thread(download, store, record.stored(name), byte_range)
