"""The viewings that a request offers and those that it means, within the limits of one request."""

from collections.abc import Sequence

from mind2matter.eeg.epochs import Epochs, from_array
from mind2matter.eeg.events import event_key
from mind2matter.eeg.quality import find_faults
from mind2matter.eeg.recordings import Recording
from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard
from mind2matter.schemas.decoding import (
    MAX_CHANNELS,
    MAX_EPOCHS,
    MAX_SAMPLES,
    MAX_VALUES,
    EpochsRequest,
    EventCount,
    RecordingInfo,
)


def in_request(request: EpochsRequest) -> Epochs:
    return from_array(request.epochs, request.channels, request.sfreq, request.unit, request.tmin)


def in_recording(recording: Recording, events: Sequence[str], card: ModelCard) -> Epochs:
    """The viewings of one thing. An event is a code, or a label of the model's."""
    if card.window and not events:
        _check_limits(recording, int(recording.duration / card.window), card.window)
        return recording.cut_windows(card.window)
    if not events and len(recording.events) > 1:
        raise InputError(
            "several_events",
            f"{recording.name} has several kinds of event, and one request is about one thing. "
            f"Choose with event: {recording.describe_events()}.",
        )
    codes = [code for event in events for code in _codes(event, recording, card)] or None
    spec = card.input
    _check_limits(recording, len(recording.find(codes)[0]), spec.tmax - spec.tmin)
    return recording.cut(codes, spec.tmin, spec.tmax, spec.latency)[0]


def describe_recording(recording: Recording) -> RecordingInfo:
    _check_limit(recording, "channels", len(recording.channels), MAX_CHANNELS)
    return RecordingInfo(
        name=recording.name,
        sfreq=recording.sfreq,
        seconds=recording.duration,
        channels=list(recording.channels),
        events=[EventCount(code=code, count=count) for code, count in recording.events.items()],
        # A few trials are too few to train on, but enough to decode: markers are not judged here.
        faults=[fault.message for fault in find_faults(recording, codes=())],
        simulated=recording.simulated,
    )


def _codes(event: str, recording: Recording, card: ModelCard) -> list[str]:
    if len(recording.find([event])[0]):
        return [event]
    labelled = [code for code, label in card.events.items() if event_key(label) == event_key(event)]
    return labelled or [event]


def _check_limits(recording: Recording, epochs: int, seconds: float) -> None:
    """Before cutting: a small file with a marker on every sample would fill the memory."""
    samples = round(seconds * recording.sfreq)
    _check_limit(recording, "channels", len(recording.channels), MAX_CHANNELS)
    _check_limit(recording, "epochs", epochs, MAX_EPOCHS)
    _check_limit(recording, "samples in an epoch", samples, MAX_SAMPLES)
    _check_limit(recording, "values", epochs * len(recording.channels) * samples, MAX_VALUES)


def _check_limit(recording: Recording, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise InputError(
            "too_large",
            f"{recording.name} gives {count:,} {what}, and one request takes up to {limit:,}. "
            "Send a part of it.",
        )
