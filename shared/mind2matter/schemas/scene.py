"""What the splatter is asked for, and what it says of its result."""

from typing import Literal

from pydantic import Field

from mind2matter.schemas.base import Message

Quality = Literal["draft", "standard", "fine"]


class Source(Message):
    """The credit for a library asset that a scene drew on."""

    name: str
    author: str
    licence: str
    pack: str


class Provenance(Message):
    """The parts that made a scene."""

    prior: str = Field(description="`exemplar` retrieves a library object and optimises to it.")
    scene_prior: str | None = Field(None, description="Absent where one object made the scene.")
    rasteriser: str
    sources: list[Source]
    quality: Quality
    seed: int
    notes: list[str] = Field([], description="Departures from the request, such as a retry.")
    model: str | None = Field(None, description="The model folder that decoded the EEG.")
    encoder: str | None = None
    language_model: str | None = None
