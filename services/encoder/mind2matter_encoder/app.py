"""The encoder service: epochs in, an embedding and class probabilities out."""

from typing import Annotated

from fastapi import FastAPI, Form, UploadFile

from mind2matter.eeg.recordings import read_uploads
from mind2matter.schemas.decoding import Encoding, EpochsRequest, ModelInfo
from mind2matter.settings import Settings
from mind2matter.web import create_service
from mind2matter_encoder.serving import Participants


def create_app(settings: Settings) -> FastAPI:
    participants = Participants(settings)
    app = create_service("Mind2Matter encoder")

    @app.post("/encode")
    def encode(request: EpochsRequest) -> Encoding:
        """Decode viewings of one thing."""
        return participants.encode_request(request)

    @app.post("/encode-file")
    def encode_file(
        file: list[UploadFile],
        event: Annotated[list[str] | None, Form()] = None,
        model: Annotated[str | None, Form()] = None,
        unit: Annotated[str | None, Form()] = None,
        sfreq: Annotated[float | None, Form()] = None,
    ) -> Encoding:
        """Decode the trials of one event in a recording, sent with its companion files."""
        name = participants.resolve(model)
        files = [(part.filename or "", part.file.read()) for part in file]
        recording = read_uploads(files, unit=unit, sfreq=sfreq)
        return participants.encode_recording(
            name, recording, [code for code in event or [] if code]
        )

    @app.get("/models")
    def models() -> list[ModelInfo]:
        """Each model's input, labels and held-out scores."""
        return participants.describe()

    return app
