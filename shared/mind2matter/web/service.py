"""The FastAPI app that each service adds its routes to."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from mind2matter.rest import ErrorReply
from mind2matter.web.body_limit import BodyLimit
from mind2matter.web.problems import HANDLERS
from mind2matter.web.tracing import Tracing


def create_service(title: str, **options: Any) -> FastAPI:
    """An app that answers `/healthz`, and every failure with an `ErrorReply`."""
    app = FastAPI(
        title=title,
        version=version("mind2matter"),
        exception_handlers=HANDLERS,
        responses={"4XX": {"model": ErrorReply}, "5XX": {"model": ErrorReply}},
        docs_url=None,  # FastAPI's own pages load scripts from another site
        redoc_url=None,
        telemetry={"logs": False},  # where OpenTelemetry is set up, they would quote samples
        **options,
    )
    app.add_middleware(BodyLimit)
    app.add_middleware(Tracing, title=title)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """The process is up."""
        return {"status": "ok"}

    return app
