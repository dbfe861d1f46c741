"""What users send to the gateway, and the jobs and replies that they get."""

from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from pydantic import ConfigDict, Field

from mind2matter.schemas.base import Message, Problem
from mind2matter.schemas.decoding import Decoding, Encoding, EpochsRequest
from mind2matter.schemas.layout import MAX_CAPTION, Layout
from mind2matter.schemas.scene import Provenance, Quality

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]


class SceneOptions(Message):
    """How to build the scene."""

    quality: Quality = "standard"
    seed: int = Field(0, ge=0, lt=2**32)


class EEGOptions(SceneOptions):
    """How to get from EEG to the scene."""

    route: Literal["caption"] = "caption"


class ReconstructRequest(EEGOptions, EpochsRequest):
    """The JSON body of `/reconstruct` and `/decode`."""


class UploadFields(EEGOptions):
    """What may stand beside `file` in a multipart `/reconstruct` or `/decode`."""

    event: str | None = Field(None, description="Needed where the file has several kinds.")
    model: str | None = Field(None, description="Needed where the server holds several.")
    unit: Literal["V", "mV", "uV", "a.u."] | None = Field(None, description="If the file has none.")
    sfreq: float | None = Field(None, gt=0, description="If the file has none.")


class GenerateRequest(SceneOptions):
    """A scene from a caption, without EEG."""

    model_config = ConfigDict(str_strip_whitespace=True)

    caption: str = Field(min_length=1, max_length=MAX_CAPTION)
    layout: Layout | None = Field(None, description="Boxes to use as they are.")


class DecodeReply(Message):
    """What the EEG tells, without a scene."""

    model: str
    decoding: Decoding
    caption: str | None = Field(description="Absent for `no_response` and for `?caption=false`.")
    warnings: list[str] = Field(description="Reasons for doubt, to show beside the result.")


class Job(Message):
    """A scene on its way, or its result."""

    id: str = Field(default_factory=lambda: uuid4().hex)
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    status: Status = "queued"
    stage: str = "queued"
    progress: float = Field(0, description="From 0 to 1; it never falls.")
    queue_position: int | None = Field(None, description="While queued; 1 is next.")
    decoding: Decoding | None = None
    warnings: list[str] = Field([], description="Reasons for doubt, to show beside the result.")
    caption: str | None = None
    layout: Layout | None = None
    provenance: Provenance | None = None
    files: dict[str, str] | None = Field(None, description="The URL of each, once all are whole.")
    seconds: dict[str, float] = Field({}, description="The time spent in each stage that is over.")
    error: Problem | None = None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")


class Order(SceneOptions):
    """What the worker needs besides the job. It holds the embedding, never the EEG."""

    encoding: Encoding | None = None


class Readiness(Message):
    """For each part that a job needs, `ok` or what is wrong."""

    parts: dict[str, str]
    error: Problem | None = None
