"""What the encoder service answers."""

from collections.abc import Mapping

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.quality import find_faults
from mind2matter.eeg.recordings import Recording
from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError
from mind2matter.schemas.decoding import (
    Decoding,
    EncoderReply,
    EventCount,
    Evoked,
    LabelProbability,
    ModelInfo,
    RecordingInfo,
)
from mind2matter_encoder.model import Model
from mind2matter_encoder.viewings import check_channels


def choose(models: Mapping[str, Model], name: str | None) -> tuple[str, Model]:
    """The model that a request means, and its name."""
    if name is None and len(models) == 1:
        [name] = models
    if name is None or name not in models:
        fault = "is required" if name is None else f"{name[:60]!r} is not on this server"
        raise InputError("unknown_model", f"model {fault}; it holds {listed(models) or 'none'}.")
    return name, models[name]


def encode(name: str, model: Model, epochs: Epochs, evoked: bool = False) -> EncoderReply:
    """Pool viewings of one thing."""
    card, usable = model.card, preprocess(epochs, model.card.input)
    # An epoch that is sent twice is still one viewing.
    windows = usable[list({window.tobytes(): row for row, window in enumerate(usable)}.values())]
    pooled = model.pool(model.read(windows))
    decoding = Decoding(
        labels=[
            LabelProbability(label=card.labels[i], probability=pooled.probabilities[i])
            for i in np.argsort(-pooled.probabilities, kind="stable")
        ],
        verdict=pooled.verdict,
        epochs_used=len(usable),
        epochs_dropped=len(epochs) - len(usable),
        response_probability=pooled.response_probability,
        simulated=card.simulated,
        confounded=card.confounded,
    )
    return EncoderReply(
        model=name,
        encoder=card.encoder,
        decoding=decoding,
        embedding=pooled.embedding.tolist(),
        evoked=_evoked(windows, card.input) if evoked else None,
    )


def describe_model(name: str, model: Model) -> ModelInfo:
    shared = ModelInfo.model_fields.keys() - {"name"}
    return ModelInfo(name=name, **{field: getattr(model.card, field) for field in shared})


def describe_recording(recording: Recording) -> RecordingInfo:
    check_channels(recording)
    # A few trials are too few to train on, but enough to decode: markers are not judged here.
    return RecordingInfo(
        name=recording.name,
        sfreq=recording.sfreq,
        seconds=recording.duration,
        channels=list(recording.channels),
        events=[EventCount(code=code, count=count) for code, count in recording.events.items()],
        faults=[fault.message for fault in find_faults(recording, codes=())],
        simulated=recording.simulated,
    )


def _evoked(windows: np.ndarray, spec: InputSpec) -> Evoked:
    return Evoked(
        times=spec.times.round(5).tolist(),
        channels=list(spec.channels),
        unit=spec.unit,
        values=windows.mean(0, dtype=float).round(4).tolist(),
    )
