"""Plain things that others rest on or in, which no emoji shows or no inflation can hollow."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np
import trimesh

from mind2matter.schemas.scene import Source
from mind2matter.words.colours import Colour
from mind2matter_splatter.library.assets import Asset, plain_name
from mind2matter_splatter.library.lighting import lit
from mind2matter_splatter.library.solid import Solid

WOOD, DARK_WOOD = (0.72, 0.52, 0.32), (0.5, 0.34, 0.2)
CHINA, CLOTH, CARD = (0.9, 0.92, 0.95), (0.36, 0.5, 0.62), (0.8, 0.63, 0.42)
Span = tuple[float, float]  # metres, from and to


def _block(x: Span, y: Span, z: Span, colour: Colour) -> Solid:
    box = trimesh.creation.box(bounds=np.sort([x, y, z]).T)
    return Solid.painted(box.vertices, box.faces, colour)


def _turned(profile: list[tuple[float, float]], colour: Colour) -> Solid:
    """A line of (radius, height) points, spun about Y."""
    mesh = trimesh.creation.revolve(profile, sections=48)
    return Solid.painted(mesh.vertices[:, [1, 2, 0]], mesh.faces, colour)


def _table(x: float, height: float, z: float) -> list[Solid]:
    """`x` and `z` are half of the top."""
    under = height - 0.05
    legs = [
        _block(
            (i * (x - 0.12), i * (x - 0.05)), (0, under), (k * (z - 0.1), k * (z - 0.03)), DARK_WOOD
        )
        for i, k in product((-1, 1), repeat=2)
    ]
    return [_block((-x, x), (under, height), (-z, z), WOOD), *legs]


def _bench() -> list[Solid]:
    posts = [_block((i * 0.63, i * 0.7), (0.45, 0.85), (-0.22, -0.18), DARK_WOOD) for i in (-1, 1)]
    slats = [_block((-0.75, 0.75), (y, y + 0.12), (-0.18, -0.15), WOOD) for y in (0.56, 0.73)]
    return _table(0.75, 0.45, 0.23) + posts + slats


def _sofa() -> list[Solid]:
    cushion = (0.45, 0.59, 0.71)
    parts = [_block((-0.82, 0.82), (0, 0.3), (-0.3, 0.42), CLOTH)]
    parts.append(_block((-1, 1), (0, 0.85), (-0.45, -0.3), CLOTH))
    for i in (-1, 1):
        parts.append(_block((i * 0.82, i), (0, 0.62), (-0.3, 0.45), CLOTH))
        parts.append(_block((i * 0.015, i * 0.81), (0.3, 0.44), (-0.3, 0.45), cushion))
        parts.append(_block((i * 0.015, i * 0.81), (0.44, 0.81), (-0.3, -0.17), cushion))
    return parts


def _box() -> list[Solid]:
    parts = [_block((-0.25, 0.25), (0, 0.01), (-0.2, 0.2), CARD)]
    for i in (-1, 1):
        parts.append(_block((i * 0.24, i * 0.25), (0.01, 0.3), (-0.19, 0.19), CARD))
        parts.append(_block((-0.25, 0.25), (0.01, 0.3), (i * 0.19, i * 0.2), CARD))
    return parts


def _carton() -> list[Solid]:
    tape = _block((-0.04, 0.04), (0.22, 0.303), (-0.203, 0.203), (0.9, 0.78, 0.58))
    return [_block((-0.25, 0.25), (0, 0.3), (-0.2, 0.2), CARD), tape]


def _lamp() -> list[Solid]:
    foot = [(0, 0), (0.08, 0), (0.08, 0.02), (0.02, 0.04), (0.045, 0.12), (0.012, 0.22), (0, 0.34)]
    shade = [(0, 0.27), (0.16, 0.27), (0.09, 0.46), (0, 0.46)]
    return [_turned(foot, DARK_WOOD), _turned(shade, (0.98, 0.88, 0.62))]


def _mug() -> list[Solid]:
    body = [(0, 0), (0.04, 0), (0.04, 0.095), (0.036, 0.095), (0.036, 0.008), (0, 0.008)]
    angles = np.linspace(-1.7, 1.7, 13)
    path = np.c_[0.041 + 0.028 * np.cos(angles), 0.05 + 0.028 * np.sin(angles), 0 * angles]
    pieces = (
        trimesh.creation.cylinder(0.005, segment=ends, sections=12) for ends in pairwise(path)
    )
    return [_turned(body, CHINA), *(Solid.painted(p.vertices, p.faces, CHINA) for p in pieces)]


def _dish(radius: float, height: float, flat: float) -> list[Solid]:
    """A wall that curves up from a level bottom, which is the `flat` share of the radius."""
    angles = np.linspace(0, 1.3, 8)
    reach = flat + (1 - flat) * np.sin(angles) / np.sin(angles[-1])
    rise = (1 - np.cos(angles)) / (1 - np.cos(angles[-1]))
    wall = 0.05 * radius
    outside = list(zip(radius * reach, height * rise, strict=True))
    inside = list(zip((radius - wall) * reach, wall + (height - wall) * rise, strict=True))
    return [_turned([(0, 0), *outside, *inside[::-1], (0, wall)], CHINA)]


BASICS: dict[str, Callable[[], list[Solid]]] = {
    "table, dining table, desk": lambda: _table(0.7, 0.75, 0.42),
    "coffee table": lambda: _table(0.5, 0.42, 0.3),
    "stool": lambda: _table(0.2, 0.5, 0.2),
    "bench, park bench": _bench,
    "sofa, couch": _sofa,
    "box, cardboard box, ~package, ~parcel": _carton,
    "~open box, ~open cardboard box": _box,
    "~cube, =block": lambda: [_block((0, 0.1), (0, 0.1), (0, 0.1), WOOD)],
    "lamp < furniture, table lamp": _lamp,
    "mug, cup, coffee cup, =coffee": _mug,
    "bowl": lambda: _dish(0.09, 0.07, 0.35),
    "~plate, dinner plate, =dish, =saucer": lambda: _dish(0.13, 0.02, 0.6),
}


def basic_assets() -> list[Asset]:
    def asset(nouns: tuple[str, ...], parts: Callable[[], list[Solid]]) -> Asset:
        name = plain_name(nouns[0])
        source = Source(name=name, author="Mind2Matter", licence="MIT", pack="basics")
        return Asset(source, nouns, lambda: lit(Solid.join(parts()).normalised()), "artifact")

    return [asset(tuple(nouns.split(", ")), parts) for nouns, parts in BASICS.items()]
