"""EEG on its way to the encoder, and what the encoder makes of it."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.units import HeldUnit
from mind2matter.schemas.base import Message
from mind2matter.schemas.view import Route, ViewCodes

Verdict = Literal["decoded", "uncertain", "no_response"]
HeldOut = Literal["runs", "blocks", "published split"]

# Of one request. THINGS-EEG2, the largest use we know, pools 80 epochs of 63 channels at 1 kHz.
MAX_EPOCHS = 5000
MAX_CHANNELS = 1024
MAX_SAMPLES = 65_536  # of one channel in one epoch
MAX_VALUES = 250_000_000

# NaN, which JSON writes as null, marks a bad sample: its epoch is left out.
_Sample = Annotated[float, Field(allow_inf_nan=True)] | None
_Channel = Annotated[list[_Sample], Field(fail_fast=True, max_length=MAX_SAMPLES)]
_Epoch = Annotated[list[_Channel], Field(fail_fast=True, max_length=MAX_CHANNELS)]
_Epochs = Annotated[list[_Epoch], Field(fail_fast=True, max_length=MAX_EPOCHS)]


class EpochsRequest(Message):
    """Viewings of one thing, whose evidence is pooled."""

    epochs: _Epochs = Field(
        repr=False,
        description="Epochs × channels × samples, unfiltered; one may come as channels × samples.",
    )
    channels: list[str] = Field(
        min_length=1, max_length=MAX_CHANNELS, description="Matched by name; extras are ignored."
    )
    sfreq: float = Field(gt=0, description="Samples a second.")
    unit: Literal["V", "mV", "uV", "a.u."] = Field(
        description="`a.u.` is for a model trained on a dataset that comes preprocessed."
    )
    tmin: float = Field(description="Seconds from stimulus onset to the first sample.")
    model: str | None = Field(None, description="Needed where the server holds several.")

    @field_validator("epochs", mode="before", json_schema_input_type=_Epochs | _Epoch)
    @classmethod
    def _wrap_single_epoch(cls, epochs: Any) -> Any:
        match epochs:
            case [[int() | float() | None, *_], *_]:
                return [epochs]
        return epochs


class LabelProbability(Message):
    """A label and its calibrated probability, given that something was seen."""

    label: str
    probability: float


class Decoding(Message):
    """What the person was looking at, and how far to trust that."""

    labels: list[LabelProbability] = Field(description="Most probable first; they sum to 1.")
    verdict: Verdict = Field(
        description="`uncertain`: the first label is a best guess. "
        "`no_response`: the epochs look like EEG with no stimulus."
    )
    epochs_used: int
    epochs_dropped: int = Field(0, description="Left out for holding NaN or a flat channel.")
    response_probability: float | None = Field(
        None, description="That the epochs follow a stimulus; absent if the model cannot tell."
    )
    simulated: bool = Field(False, description="The model was trained on simulated EEG.")
    confounded: bool = Field(
        False, description="Labels went with blocks of time in its test too: it may read drift."
    )


class Encoding(Message):
    """What the encoder makes of some epochs. It holds no EEG, so a job may keep it."""

    model: str
    encoder: str
    decoding: Decoding
    embedding: list[float] = Field(description="Of unit length, in the model's target space.")
    view: ViewCodes | None = Field(None, description="Where the view route was asked for.")


class Evoked(Message):
    """The mean of the preprocessed epochs. It is EEG, and goes to its sender alone."""

    times: list[float] = Field(description="Seconds from stimulus onset.")
    channels: list[str]
    unit: HeldUnit
    values: list[list[float]] = Field(repr=False, description="Channels × times.")


class EncoderReply(Encoding):
    """The encoder's reply."""

    evoked: Evoked | None = Field(None, exclude_if=lambda evoked: evoked is None)


class EventCount(Message):
    """One kind of event in a recording."""

    code: str
    count: int


class RecordingInfo(Message):
    """What a file holds, so that its sender can choose a model and an event."""

    name: str
    sfreq: float
    seconds: float
    channels: list[str]
    events: list[EventCount]
    faults: list[str] = Field(description="A sentence for each, such as loose electrodes.")
    simulated: bool


class Scores(Message):
    """How single trials were decoded when their run or block was held out of training."""

    held_out: HeldOut
    trials: int
    accuracy: float = Field(description="The mean over labels, so chance is one over their number.")
    chance: float
    auc: float = Field(description="Each label against the rest, averaged.")
    calibration_error: float
    p_value: float | None = Field(description="The guard's; absent for a published split.")
    candidates: dict[str, float] = Field(
        description="The log loss, in nats, of each encoder that was tried."
    )


class ModelInfo(Message):
    """One participant's model: the input it needs, its labels and its held-out scores."""

    name: str
    encoder: str
    input: InputSpec
    labels: list[str]
    events: dict[str, str] = Field({}, description="The label of each event code in training.")
    window: float | None = Field(None, description="Seconds, for a model that needs no markers.")
    routes: list[Route] = Field(["caption"])
    embedding_target: str
    language_model: str
    captioned: bool = Field(description="Trained with captions; if not, it knows labels alone.")
    simulated: bool = Field(description="Trained on simulated EEG.")
    confounded: bool
    scores: Scores
