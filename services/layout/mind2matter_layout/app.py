"""The layout service: a caption in, boxes out."""

from fastapi import FastAPI

from mind2matter.schemas.layout import Box, Layout, LayoutRequest
from mind2matter.settings import Settings
from mind2matter.web import create_service


def create_app(settings: Settings) -> FastAPI:
    """The service, ready to answer."""
    app = create_service("Mind2Matter layout")

    @app.post("/layout")
    def layout(request: LayoutRequest) -> Layout:
        prompt = request.caption.lower().strip(" .").removeprefix("a ").removeprefix("an ")
        return request.layout or Layout(
            objects=[Box(prompt=prompt, center=(0, 0.5, 0), size=(1, 1, 1))]
        )

    return app
