"""The public API."""

from typing import Annotated

from fastapi import Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, RedirectResponse

from mind2matter.captioning import caption_request
from mind2matter.errors import NotFoundError
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.store import ResultStore
from mind2matter.rest import as_body
from mind2matter.schemas.caption import CaptionReply
from mind2matter.schemas.decoding import EpochsRequest, ModelInfo
from mind2matter.schemas.jobs import DecodeReply, GenerateRequest, Job, Order, Readiness
from mind2matter.schemas.layout import Layout, LayoutRequest
from mind2matter.settings import DEMO_MODEL, Settings
from mind2matter.web import create_service
from mind2matter_gateway.origins import OriginGuard
from mind2matter_gateway.readiness import check_readiness, inner_services
from mind2matter_gateway.submissions import OPENAPI_BODY, encode, require_json
from mind2matter_gateway.verdicts import require_response, warnings_for


def create_app(settings: Settings) -> FastAPI:
    jobs = JobQueue(settings.redis_url)
    store = ResultStore(settings.data_dir)
    encoder, captioner, layout = inner_services(settings)

    app = create_service("Mind2Matter")
    app.add_middleware(OriginGuard, allowed_hosts=settings.allowed_hosts)

    async def accept(job: Job, order: Order, response: Response) -> Job:
        response.headers["Location"] = f"/jobs/{job.id}"
        return await run_in_threadpool(jobs.submit, job, order)

    @app.post("/decode", openapi_extra=OPENAPI_BODY)
    async def decode(
        request: Request,
        caption: Annotated[bool, Query(description="`false` skips the language model.")] = True,
    ) -> DecodeReply:
        """Tell at once what the person was looking at."""
        encoding, _ = await encode(request, encoder)
        decoding, sentence = encoding.decoding, None
        if caption and decoding.verdict != "no_response":
            reply = await captioner.call("POST", "/caption", **as_body(caption_request(encoding)))
            sentence = CaptionReply(**reply.json()).caption
        warnings = warnings_for(decoding)
        return DecodeReply(
            model=encoding.model, decoding=decoding, caption=sentence, warnings=warnings
        )

    @app.post("/reconstruct", status_code=202, openapi_extra=OPENAPI_BODY)
    async def reconstruct(request: Request, response: Response) -> Job:
        """Decode the EEG, and queue the scene of what the person was looking at."""
        encoding, order = await encode(request, encoder)
        require_response(encoding.decoding)
        job = Job(decoding=encoding.decoding, warnings=warnings_for(encoding.decoding))
        return await accept(job, order, response)

    @app.post("/generate", status_code=202, dependencies=[Depends(require_json)])
    async def generate(body: GenerateRequest, response: Response) -> Job:
        """Queue the scene of a caption, to correct a decoded one or to move a box."""
        job = Job(caption=body.caption)
        if body.layout:
            check = LayoutRequest(caption=body.caption, layout=body.layout)
            job.layout = Layout(**(await layout.call("POST", "/layout", **as_body(check))).json())
        return await accept(job, Order(quality=body.quality, seed=body.seed), response)

    @app.get("/jobs/{job_id}")
    def get_job(job_id: str) -> Job:
        """Poll this until `status` is final."""
        return jobs.get(job_id)

    @app.get("/jobs/{job_id}/{name}", response_class=FileResponse)
    def get_file(job_id: str, name: str) -> FileResponse:
        """One of the job's `files`."""
        job = jobs.get(job_id)
        if f"/jobs/{job.id}/{name}" not in (job.files or {}).values():
            raise NotFoundError("no_file", f"the job is {job.status}, and has no {name[:64]!r}")
        return FileResponse(store.find(job.id, jobs.attempt(job.id), name))

    @app.get("/models")
    async def models() -> list[ModelInfo]:
        """Each participant's model: the input it needs, its labels and its held-out scores."""
        return [ModelInfo(**model) for model in (await encoder.call("GET", "/models")).json()]

    @app.get("/example", response_model=EpochsRequest)
    def example() -> FileResponse:
        """A body for `/reconstruct` and `/decode`: simulated EEG that suits the demo model."""
        return FileResponse(DEMO_MODEL / "example.json")

    @app.get("/readyz", responses={503: {"model": Readiness}})
    async def ready(response: Response) -> Readiness:
        """503 until a job can run."""
        readiness = await check_readiness(jobs, [encoder, captioner, layout])
        response.status_code = 503 if readiness.error else 200
        return readiness

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("/docs")

    return app
