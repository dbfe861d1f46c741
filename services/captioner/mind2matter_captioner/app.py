"""The captioner service: an embedding and its predicted label in, a caption out."""

from pathlib import Path

from fastapi import FastAPI

from mind2matter.errors import NotFoundError
from mind2matter.language_model import load_language_model
from mind2matter.model_folder import ModelCard
from mind2matter.model_shelf import ModelShelf
from mind2matter.schemas.caption import CaptionReply, CaptionRequest
from mind2matter.settings import Settings
from mind2matter.web import create_service
from mind2matter_captioner.captioner import Captioner


def create_app(settings: Settings) -> FastAPI:
    """The service, with its models loaded and a soft prompt already tried on the language model."""

    def load(folder: Path, card: ModelCard) -> Captioner:
        captioner = Captioner(folder, card, load_language_model(settings))
        captioner.warm_up()
        return captioner

    shelf = ModelShelf(settings, load)
    language_model = load_language_model(settings)
    app = create_service("Mind2Matter captioner")

    @app.post("/caption")
    def caption(request: CaptionRequest) -> CaptionReply:
        captioners = shelf.current()
        if request.model not in captioners:
            raise NotFoundError(
                "unknown_model", f"model: {request.model!r} is not one of {sorted(captioners)}."
            )
        text = captioners[request.model].caption(request.embedding, request.label)
        return CaptionReply(caption=text, language_model=language_model.name)

    return app
