"""The layout service: a caption in, boxes out."""

from fastapi import FastAPI

from mind2matter.schemas.layout import Layout, LayoutRequest
from mind2matter.settings import Settings
from mind2matter.web import create_service
from mind2matter_layout.planner import Planner


def create_app(settings: Settings) -> FastAPI:
    """The service, ready to answer."""
    planner = Planner(settings)
    app = create_service("Mind2Matter layout")

    @app.post("/layout")
    def layout(request: LayoutRequest) -> Layout:
        return request.layout or planner.plan(request.caption)

    return app
