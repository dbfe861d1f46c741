"""What users send to the gateway, and the jobs and replies that they get."""

from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from pydantic import ConfigDict, Field

from mind2matter.schemas.base import Message, Problem
from mind2matter.schemas.decoding import Decoding, Encoding, EpochsRequest, Evoked
from mind2matter.schemas.layout import MAX_CAPTION, Layout
from mind2matter.schemas.scene import Provenance, Quality
from mind2matter.schemas.view import Route

Status = Literal["queued", "running", "succeeded", "failed", "canceled"]


class SceneOptions(Message):
    """How to build the scene."""

    quality: Quality = "standard"
    seed: int = Field(0, ge=0, lt=2**32)


class EEGOptions(SceneOptions):
    """How to get from EEG to the scene."""

    route: Route = "caption"


class ReconstructRequest(EEGOptions, EpochsRequest):
    """The JSON body of `/reconstruct` and `/decode`."""


class RecordingFields(Message):
    """What may stand beside `file` in `/inspect`."""

    unit: Literal["V", "mV", "uV", "a.u."] | None = Field(None, description="If the file has none.")
    sfreq: float | None = Field(None, gt=0, description="If the file has none.")


class UploadFields(EEGOptions, RecordingFields):
    """What may stand beside `file` in a multipart `/reconstruct` or `/decode`."""

    event: str | None = Field(None, description="Needed where the file has several kinds.")
    model: str | None = Field(None, description="Needed where the server holds several.")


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
    evoked: Evoked | None = Field(None, description="With `?evoked=true`.")


class Job(Message):
    """A scene on its way, or its result."""

    id: str = Field(default_factory=lambda: uuid4().hex)
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    expires: datetime | None = Field(None, description="Once it has ended: when it is deleted.")
    status: Status = "queued"
    stage: str = "queued"
    progress: float = Field(0, description="From 0 to 1; it never falls.")
    queue_position: int | None = Field(None, description="While queued; 1 is next.")
    decoding: Decoding | None = None
    warnings: list[str] = Field([], description="Reasons for doubt, to show beside the result.")
    caption: str | None = None
    layout: Layout | None = None
    provenance: Provenance | None = None
    events: str | None = Field(None, description="The URL of its server-sent events.")
    preview: str | None = Field(None, description="While it runs: the URL of the newest picture.")
    files: dict[str, str] | None = Field(None, description="The URL of each, once all are whole.")
    seconds: dict[str, float] = Field({}, description="The time spent in each stage that is over.")
    error: Problem | None = None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")


class JobPage(Message):
    """Some of a key's jobs, newest first."""

    jobs: list[Job]
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")


class Order(SceneOptions):
    """What the worker needs besides the job. It holds the embedding, never the EEG."""

    encoding: Encoding | None = None


class Readiness(Message):
    """For each part that a job needs, `ok` or what is wrong."""

    parts: dict[str, str]
    error: Problem | None = None


class StageTimes(Message):
    """How long one stage took in the jobs that succeeded."""

    jobs: int
    seconds: float = Field(description="Their sum.")
    within: dict[str, int] = Field(description="The jobs that took at most so many seconds.")


class QueueStatus(Message):
    """The queue and its workers now, and the totals since Redis was empty."""

    queued: int
    running: int
    oldest_wait: float = Field(description="Seconds since the oldest queued job was submitted.")
    workers: list[str] = Field(description="The host and process id of each.")
    ended: dict[str, int] = Field(description="By status.")
    failures: dict[str, int] = Field(description="By error code.")
    retries: dict[str, int] = Field(description="By cause.")
    stages: dict[str, StageTimes]
