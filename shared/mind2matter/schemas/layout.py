"""Layouts: metres, right-handed, Y up, the ground at y = 0 and the viewer on +Z."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from mind2matter.schemas.base import Message

MAX_OBJECTS = 16
MAX_CAPTION, MAX_PROMPT = 1000, 200  # characters
SMALLEST, LARGEST = 0.001, 10_000  # metres

Length = Annotated[float, Field(ge=SMALLEST, le=LARGEST)]
Coordinate = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


class Box(Message):
    """One object and the room it takes."""

    prompt: str = Field(
        max_length=MAX_PROMPT, pattern=r"\w", description="Such as 'red wooden chair'."
    )
    center: tuple[Coordinate, Coordinate, Coordinate]
    size: tuple[Length, Length, Length] = Field(description="Along x, y and z, before yaw.")
    yaw: float = Field(0, description="Degrees about Y.")
    on: int | None = Field(None, description="The index of the object that this one rests on.")
    inside: int | None = Field(None, description="The index of the object that holds this one.")
    splats: tuple[int, int] | None = Field(
        None, description="In a finished job: its first row in the PLY, and one past its last."
    )

    @property
    def support(self) -> int | None:
        """The index of the object that this one is on or inside."""
        return self.inside if self.on is None else self.on


class Layout(Message):
    """The objects of a scene."""

    objects: list[Box] = Field(min_length=1, max_length=MAX_OBJECTS)
    ground: str | None = Field(
        None, max_length=MAX_PROMPT, description="A surface under the objects, such as 'grass'."
    )
    setting: str | None = Field(
        None, max_length=MAX_CAPTION, description="Where the scene is, such as 'in a park'."
    )

    @model_validator(mode="after")
    def _check_supports(self) -> Self:
        count = len(self.objects)
        for index, box in enumerate(self.objects):
            if box.on is not None and box.inside is not None:
                raise ValueError(f"objects[{index}] has both `on` and `inside`; give one")
            if box.support is not None and not 0 <= box.support < count:
                raise ValueError(
                    f"objects[{index}] rests on object {box.support}; give an index of 0 to "
                    f"{count - 1}"
                )
        for index, box in enumerate(self.objects):
            support = box.support
            for _ in range(count):
                if support == index:
                    raise ValueError(f"objects[{index}] rests on itself, through `on` or `inside`")
                support = None if support is None else self.objects[support].support
        return self


class LayoutRequest(Message):
    """A caption to arrange, or one with the user's own layout to check."""

    caption: str = Field(max_length=MAX_CAPTION)
    layout: Layout | None = None
