"""The encoder service: epochs in, an embedding and class probabilities out."""

from typing import Annotated

from fastapi import Depends, FastAPI, Form, UploadFile

from mind2matter.eeg.recordings import Recording, read_uploads
from mind2matter.model_shelf import ModelShelf
from mind2matter.schemas.decoding import EncoderReply, EpochsRequest, ModelInfo, RecordingInfo
from mind2matter.settings import Settings
from mind2matter.web import create_service
from mind2matter_encoder import serving
from mind2matter_encoder.model import Model
from mind2matter_encoder.viewings import viewings_in_recording, viewings_in_request


def uploaded(
    file: list[UploadFile],
    unit: Annotated[str | None, Form()] = None,
    sfreq: Annotated[float | None, Form()] = None,
) -> Recording:
    """A recording, sent with its companion files."""
    files = [(part.filename or "", part.file.read()) for part in file]
    return read_uploads(files, unit=unit, sfreq=sfreq)


def create_app(settings: Settings) -> FastAPI:
    shelf = ModelShelf(settings, lambda folder, _: Model.load(folder))
    app = create_service("Mind2Matter encoder")

    @app.post("/encode")
    def encode(request: EpochsRequest, evoked: bool = False) -> EncoderReply:
        """Decode viewings of one thing."""
        name, model = serving.choose(shelf.current(), request.model)
        return serving.encode(name, model, viewings_in_request(request), evoked)

    @app.post("/encode-file")
    def encode_file(
        recording: Annotated[Recording, Depends(uploaded)],
        event: Annotated[list[str] | None, Form()] = None,
        model: Annotated[str | None, Form()] = None,
        evoked: bool = False,
    ) -> EncoderReply:
        """Decode the trials of one event in a recording."""
        name, found = serving.choose(shelf.current(), model)
        epochs = viewings_in_recording(recording, list(filter(None, event or [])), found.card)
        return serving.encode(name, found, epochs, evoked)

    @app.post("/inspect")
    def inspect(recording: Annotated[Recording, Depends(uploaded)]) -> RecordingInfo:
        """A recording's channels, rate, events and faults."""
        return serving.describe_recording(recording)

    @app.get("/models")
    def models() -> list[ModelInfo]:
        """Each model's input, labels and held-out scores."""
        return [serving.describe_model(*named) for named in shelf.current().items()]

    return app
