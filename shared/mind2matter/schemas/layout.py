"""Layouts: metres, right-handed, Y up, the ground at y = 0 and the viewer on +Z."""

from pydantic import Field, PositiveFloat

from mind2matter.schemas.base import Message

MAX_OBJECTS = 16
MAX_CAPTION = 1000  # characters


class Box(Message):
    """One object and the room it takes."""

    prompt: str = Field(min_length=1, max_length=200, description="Such as 'red wooden chair'.")
    center: tuple[float, float, float]
    size: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = Field(
        description="Along x, y and z, before yaw."
    )
    yaw: float = Field(0, description="Degrees about Y.")
    on: int | None = Field(None, description="The index of the object that this one rests on.")
    inside: int | None = Field(None, description="The index of the object that holds this one.")
    splats: tuple[int, int] | None = Field(
        None, description="In a finished job: its first row in the PLY, and one past its last."
    )


class Layout(Message):
    """The objects of a scene."""

    objects: list[Box] = Field(min_length=1, max_length=MAX_OBJECTS)
    ground: str | None = Field(None, description="A surface under the objects, such as 'grass'.")
    setting: str | None = Field(None, description="Where the scene is, such as 'in a park'.")


class LayoutRequest(Message):
    """A caption to arrange, or one with the user's own layout to check."""

    caption: str = Field(max_length=MAX_CAPTION)
    layout: Layout | None = None
