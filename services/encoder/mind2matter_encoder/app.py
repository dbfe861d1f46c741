"""The encoder service: epochs in, an embedding and class probabilities out."""

from functools import partial
from typing import Annotated

from fastapi import Depends, FastAPI, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError

from mind2matter.eeg.recordings import Recording, read_uploads
from mind2matter.errors import InputError
from mind2matter.model_shelf import ModelShelf
from mind2matter.schemas.decoding import EncoderReply, EpochsRequest, ModelInfo, RecordingInfo
from mind2matter.schemas.view import Route
from mind2matter.settings import Settings
from mind2matter.validation import describe_faults
from mind2matter.web import create_service
from mind2matter_encoder.participant import Participant, choose
from mind2matter_encoder.viewings import describe_recording, in_recording, in_request

INLINE_BYTES = 2**16  # about one epoch of a headset, which holds up no other request


def create_app(settings: Settings) -> FastAPI:
    shelf = ModelShelf(settings, Participant)
    app = create_service("Mind2Matter encoder")

    def uploaded(
        file: list[UploadFile],
        unit: Annotated[str | None, Form()] = None,
        sfreq: Annotated[float | None, Form()] = None,
    ) -> Recording:
        """A recording, sent with its companion files."""
        files = [(part.filename or "", part.file.read()) for part in file]
        return read_uploads(files, unit=unit, sfreq=sfreq, folder=settings.upload_dir)

    def encode_json(body: bytes, route: Route, evoked: bool) -> str:
        try:
            request = EpochsRequest.model_validate_json(body)
        except ValidationError as error:
            raise InputError("invalid_request", describe_faults(error.errors())) from None
        participant = choose(shelf.current(), request.model)
        return participant.encode(in_request(request), route, evoked).model_dump_json()

    @app.post("/encode", response_model=EncoderReply)
    async def encode(request: Request, route: Route = "caption", evoked: bool = False) -> Response:
        """Decode viewings of one thing, sent as an `EpochsRequest`."""
        # FastAPI's own parsing, and a thread, would each cost half as much as one epoch's decoding.
        body = await request.body()
        work = partial(encode_json, body, route, evoked)
        reply = work() if len(body) < INLINE_BYTES else await run_in_threadpool(work)
        return Response(reply, media_type="application/json")

    @app.post("/encode-file")
    def encode_file(
        recording: Annotated[Recording, Depends(uploaded)],
        event: Annotated[list[str] | None, Form()] = None,
        model: Annotated[str | None, Form()] = None,
        route: Route = "caption",
        evoked: bool = False,
    ) -> EncoderReply:
        """Decode the trials of one event in a recording."""
        participant = choose(shelf.current(), model)
        epochs = in_recording(recording, list(filter(None, event or [])), participant.model.card)
        return participant.encode(epochs, route, evoked)

    @app.post("/inspect")
    def inspect(recording: Annotated[Recording, Depends(uploaded)]) -> RecordingInfo:
        """A recording's channels, rate, events and faults."""
        return describe_recording(recording)

    @app.get("/models")
    def models() -> list[ModelInfo]:
        """Each model's input, labels and held-out scores."""
        return [participant.describe() for participant in shelf.current().values()]

    return app
