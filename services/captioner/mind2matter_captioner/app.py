"""The captioner service: an embedding and its predicted label in, a caption out."""

from fastapi import FastAPI

from mind2matter.errors import NotFoundError
from mind2matter.language_model import load_language_model
from mind2matter.model_folder import served_models
from mind2matter.schemas.caption import CaptionReply, CaptionRequest
from mind2matter.settings import Settings
from mind2matter.web import create_service
from mind2matter_captioner.captioner import Captioner


def create_app(settings: Settings) -> FastAPI:
    """The service, with its models loaded and a soft prompt already tried on the language model."""
    models = served_models(settings)
    language_model = load_language_model(settings)
    captioners = {name: Captioner(*model, language_model) for name, model in models.items()}
    for captioner in captioners.values():
        captioner.warm_up()
    app = create_service("Mind2Matter captioner")

    @app.post("/caption")
    def caption(request: CaptionRequest) -> CaptionReply:
        if request.model not in captioners:
            raise NotFoundError(
                "unknown_model", f"model: {request.model!r} is not one of {sorted(captioners)}."
            )
        text = captioners[request.model].caption(request.embedding, request.label)
        return CaptionReply(caption=text, language_model=language_model.name)

    return app
