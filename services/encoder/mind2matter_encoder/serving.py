"""What the encoder service does: hold each participant's model, and decode epochs with one."""

from collections.abc import Sequence

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.epochs import Epochs, from_array
from mind2matter.eeg.events import event_key
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.recordings import Recording
from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard, served_models
from mind2matter.schemas.decoding import (
    Decoding,
    Encoding,
    EpochsRequest,
    LabelProbability,
    ModelInfo,
)
from mind2matter.settings import Settings
from mind2matter_encoder.model import Model


class Participants:
    """The served models, by name."""

    def __init__(self, settings: Settings) -> None:
        served = served_models(settings)
        self.models = {name: Model.load(folder) for name, (folder, _) in served.items()}

    def describe(self) -> list[ModelInfo]:
        shared = ModelInfo.model_fields.keys() - {"name"}
        return [
            ModelInfo(name=name, **{field: getattr(model.card, field) for field in shared})
            for name, model in self.models.items()
        ]

    def resolve(self, name: str | None) -> str:
        """The name of the model that a request means."""
        if name is None and len(self.models) == 1:
            return next(iter(self.models))
        if name is None or name not in self.models:
            fault = "is required" if name is None else f"{name[:60]!r} is not on this server"
            raise InputError("unknown_model", f"model {fault}; it holds {listed(self.models)}.")
        return name

    def encode_request(self, request: EpochsRequest) -> Encoding:
        name = self.resolve(request.model)
        epochs = from_array(
            request.epochs, request.channels, request.sfreq, request.unit, request.tmin
        )
        return self.encode(name, epochs)

    def encode_recording(self, name: str, recording: Recording, events: Sequence[str]) -> Encoding:
        return self.encode(name, select_epochs(recording, events, self.models[name].card))

    def encode(self, name: str, epochs: Epochs) -> Encoding:
        model = self.models[name]
        windows = preprocess(epochs, model.card.input)
        # An epoch that is sent twice is still one viewing.
        distinct = list({window.tobytes(): row for row, window in enumerate(windows)}.values())
        pooled = model.pool(model.read(windows[distinct]))
        decoding = Decoding(
            labels=[
                LabelProbability(label=model.card.labels[i], probability=pooled.probabilities[i])
                for i in np.argsort(-pooled.probabilities, kind="stable")
            ],
            verdict=pooled.verdict,
            epochs_used=len(windows),
            epochs_dropped=len(epochs) - len(windows),
            response_probability=pooled.response_probability,
            simulated=model.card.simulated,
            confounded=model.card.confounded,
        )
        embedding = pooled.embedding.tolist()
        return Encoding(
            model=name, encoder=model.card.encoder, decoding=decoding, embedding=embedding
        )


def select_epochs(recording: Recording, events: Sequence[str], card: ModelCard) -> Epochs:
    """The viewings of one thing in a recording. An event is a code, or a label of the model's."""
    if card.window and not events:
        return recording.cut_windows(card.window)
    if not events and len(recording.events) > 1:
        raise InputError(
            "several_events",
            f"{recording.name} has several kinds of event, and one request is about one thing. "
            f"Choose with event: {recording.describe_events()}.",
        )
    codes = [code for event in events for code in _codes(event, recording, card)]
    spec = card.input
    return recording.cut(codes or None, spec.tmin, spec.tmax, spec.latency)[0]


def _codes(event: str, recording: Recording, card: ModelCard) -> list[str]:
    if len(recording.find([event])[0]):
        return [event]
    labelled = [code for code, label in card.events.items() if event_key(label) == event_key(event)]
    return labelled or [event]
