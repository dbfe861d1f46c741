"""The routes that take EEG or a caption."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, FastAPI, Header, Request, Response
from fastapi.responses import FileResponse
from pydantic import TypeAdapter

from mind2matter.captioning import caption_request
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.reading import JobReader
from mind2matter.jobs.records import Record, idempotency_key
from mind2matter.logs import about_job
from mind2matter.schemas.caption import CaptionReply
from mind2matter.schemas.decoding import EpochsRequest, ModelInfo, RecordingInfo
from mind2matter.schemas.jobs import DecodeReply, GenerateRequest, Job, Order
from mind2matter.schemas.layout import Layout, LayoutRequest
from mind2matter.settings import DEMO_MODEL
from mind2matter_gateway.inner import InnerServices
from mind2matter_gateway.links import linked
from mind2matter_gateway.submissions import (
    DECODE_QUERY,
    EEG_BODY,
    RECORDING_BODY,
    inspect_upload,
    read_decode_query,
    read_submission,
    require_json,
)
from mind2matter_gateway.verdicts import require_response, warnings_for

MODELS = TypeAdapter(list[ModelInfo])

IdempotencyKey = Annotated[
    str | None,
    Header(alias="Idempotency-Key", max_length=255, description="A repeat gives the first job."),
]

log = logging.getLogger(__name__)


def add_submission_routes(
    app: FastAPI, jobs: JobQueue, reader: JobReader, inner: InnerServices
) -> None:
    async def accept(
        request: Request,
        response: Response,
        key: str | None,
        fingerprint: Callable[[], str],
        prepare: Callable[[Job], Awaitable[Order]],
    ) -> Job:
        """`prepare` is the work before queueing, which a repeat and a full queue are spared."""
        caller = request.state.caller
        record = Record(job=Job(), owner=caller.name)
        if key:
            record.idempotency = idempotency_key(caller.name, key)
            record.fingerprint = await asyncio.to_thread(fingerprint)
        if not (accepted := await asyncio.to_thread(jobs.admit, record)):
            with about_job(record.job.id):
                accepted = await asyncio.to_thread(jobs.submit, record, await prepare(record.job))
                if accepted is record:
                    log.info("accepted from %s", caller.name or "a local caller")
        response.headers["Location"] = f"/jobs/{accepted.job.id}"
        return linked(await reader.get(accepted.job.id, caller.name), caller)

    @app.post("/decode", openapi_extra=EEG_BODY | DECODE_QUERY)
    async def decode(request: Request) -> DecodeReply:
        """Tell at once what the person was looking at."""
        query, submission = read_decode_query(request), await read_submission(request)
        encoding = await submission.encode(inner, request.state.caller, query.evoked)
        decoding, sentence = encoding.decoding, None
        if query.caption and decoding.verdict != "no_response":
            reply = await inner.post("captioner", "/caption", caption_request(encoding))
            sentence = CaptionReply.model_validate_json(reply).caption
        return DecodeReply(
            model=encoding.model,
            decoding=decoding,
            caption=sentence,
            warnings=warnings_for(decoding),
            evoked=encoding.evoked,
        )

    @app.post("/reconstruct", status_code=202, openapi_extra=EEG_BODY)
    async def reconstruct(request: Request, response: Response, key: IdempotencyKey = None) -> Job:
        """Decode the EEG, and queue the scene of what the person was looking at."""
        submission = await read_submission(request)

        async def prepare(job: Job) -> Order:
            encoding = await submission.encode(inner, request.state.caller, evoked=False)
            require_response(encoding.decoding)
            job.decoding, job.warnings = encoding.decoding, warnings_for(encoding.decoding)
            options = submission.options
            return Order(encoding=encoding, quality=options.quality, seed=options.seed)

        return await accept(request, response, key, submission.fingerprint, prepare)

    @app.post("/generate", status_code=202, dependencies=[Depends(require_json)])
    async def generate(
        body: GenerateRequest, request: Request, response: Response, key: IdempotencyKey = None
    ) -> Job:
        """Queue the scene of a caption, to correct a decoded one or to move a box."""

        def fingerprint() -> str:
            return hashlib.sha256(body.model_dump_json().encode()).hexdigest()

        async def prepare(job: Job) -> Order:
            job.caption = body.caption
            if body.layout:
                given = LayoutRequest(caption=body.caption, layout=body.layout)
                job.layout = Layout.model_validate_json(
                    await inner.post("layout", "/layout", given)
                )
            return Order(quality=body.quality, seed=body.seed)

        return await accept(request, response, key, fingerprint, prepare)

    @app.post("/inspect", openapi_extra=RECORDING_BODY)
    async def inspect(request: Request) -> RecordingInfo:
        """A recording's channels, rate, events and faults."""
        return await inspect_upload(request, inner)

    @app.get("/models")
    async def models(request: Request) -> list[ModelInfo]:
        """Each participant's model: the input it needs, its labels and its held-out scores."""
        held = MODELS.validate_json(await inner.get("encoder", "/models"))
        return [model for model in held if request.state.caller.may_use(model.name)]

    @app.get("/example", response_model=EpochsRequest)
    def example() -> FileResponse:
        """A body for `/reconstruct` and `/decode`: simulated EEG that suits the demo model."""
        return FileResponse(DEMO_MODEL / "example.json")
