"""What passes from the encoder to the splatter on the view route."""

from typing import Literal

from pydantic import Field

from mind2matter.schemas.base import Message

Route = Literal["caption", "view"]


class ViewCodes(Message):
    """What the view route makes of the epochs."""

    codes: list[list[float]] = Field(description="Tokens × width, for the cross-attention.")
    embedding: list[float] = Field(description="Of unit length, in the image target's space.")
    version: str = Field(description="Codes mean something only to the weights trained with them.")
