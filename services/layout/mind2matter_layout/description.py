"""What a caption says, before anything has a place: the parser's output and the solver's input."""

from dataclasses import dataclass, field
from typing import Literal

from mind2matter_layout.sizes import Size

Relation = Literal["on", "inside", "under", "above", "beside", "left", "right", "behind", "front"]


@dataclass(frozen=True)
class Thing:
    """One object. Only a language model's proposal gives it a `place` or a `yaw`."""

    prompt: str
    kind: str
    size: Size
    floats: bool = False
    place: tuple[float, float] | None = None  # x and z
    yaw: float = 0


@dataclass(frozen=True)
class Statement:
    """'The cat is under the table': a figure, a relation and a landmark, by index."""

    figure: int
    relation: Relation
    landmark: int


@dataclass(frozen=True)
class Description:
    """The objects of a caption, and what it says of where they are. Earlier statements win."""

    things: list[Thing]
    statements: list[Statement] = field(default_factory=list)
    ground: str | None = None
    setting: str | None = None


def related(index: int, statements: list[Statement]) -> set[int]:
    """An object, and every other that a chain of statements ties it to."""
    found = {index}
    while ties := [s for s in statements if len({s.figure, s.landmark} - found) == 1]:
        found |= {end for s in ties for end in (s.figure, s.landmark)}
    return found
