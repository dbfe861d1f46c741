"""What the captioner is asked, and what it answers."""

from pydantic import Field

from mind2matter.schemas.base import Message


class CaptionRequest(Message):
    """What the encoder made of some EEG."""

    model: str = Field(description="The name of the model folder that gave the embedding.")
    embedding: list[float] = Field(min_length=1, max_length=8192)
    label: str = Field(min_length=1, max_length=200, description="The predicted label.")


class CaptionReply(Message):
    """One sentence, and the language model that wrote it."""

    caption: str
    language_model: str
