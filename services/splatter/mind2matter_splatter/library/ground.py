"""Patches of ground, with textures drawn from noise."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from mind2matter.errors import InputError
from mind2matter.words.colours import named_colour
from mind2matter.words.phrases import singular, split_words
from mind2matter_splatter.library.solid import Solid

SIZE = 256  # texels across the patch: coarse, since a few thousand splats must hold it
THICKNESS = 0.015  # of the longer side
Pattern = Callable[[np.random.Generator], np.ndarray]  # brightness about 1, [SIZE, SIZE]


def _noise(rng: np.random.Generator, grain: float | tuple[float, float]) -> np.ndarray:
    field = ndimage.gaussian_filter(rng.standard_normal((SIZE, SIZE)), grain, mode="wrap")
    return field / field.std()


def _mottled(patches: float, specks: float) -> Pattern:
    return lambda rng: 1 + patches * _noise(rng, 12) + specks * _noise(rng, 1.8)


def _ripples(rng: np.random.Generator) -> np.ndarray:
    return 1 + 0.05 * _noise(rng, (2.5, 10)) + 0.02 * _noise(rng, 20)


def _laid(rows: int, columns: int, stagger: float, grain: float) -> Pattern:
    """Boards or tiles, each of its own tone, with darker joints."""

    def pattern(rng: np.random.Generator) -> np.ndarray:
        y, x = np.indices((SIZE, SIZE))
        row, down = np.divmod(y, SIZE // rows)
        column, across = np.divmod((x + (row * stagger * SIZE).astype(int)) % SIZE, SIZE // columns)
        tones = 1 + (0.015 + grain) * rng.standard_normal((rows, columns))[row, column]
        joints = np.where((down < 2) | (across < 2), 0.76, 1)
        return tones * joints + grain * _noise(rng, (1, 16))

    return pattern


SURFACES: dict[str, tuple[tuple[float, float, float], Pattern]] = {
    "grass grassy lawn meadow field pasture turf moss": ((0.36, 0.58, 0.24), _mottled(0.05, 0.07)),
    "wood wooden hardwood parquet floorboard deck": ((0.7, 0.51, 0.32), _laid(8, 2, 0.19, 0.035)),
    "tile tiled marble": ((0.86, 0.85, 0.81), _laid(8, 8, 0, 0)),
    "pavement sidewalk concrete patio paving path": ((0.68, 0.67, 0.65), _laid(4, 4, 0.125, 0.005)),
    "sand sandy beach desert dune shore": ((0.89, 0.78, 0.56), _mottled(0.02, 0.02)),
    "snow snowy": ((0.9, 0.93, 0.97), _mottled(0.015, 0.006)),
    "ice icy frozen": ((0.75, 0.88, 0.95), _mottled(0.025, 0.004)),
    "water lake sea ocean river pond stream": ((0.24, 0.55, 0.78), _ripples),
    "road street asphalt tarmac runway highway": ((0.33, 0.33, 0.35), _mottled(0.025, 0.04)),
    "gravel stone stony rocky pebble": ((0.58, 0.56, 0.53), _mottled(0.03, 0.11)),
    "dirt soil earth mud muddy trail": ((0.47, 0.34, 0.23), _mottled(0.06, 0.05)),
    "carpet carpeted rug mat blanket": ((0.6, 0.24, 0.25), _mottled(0.01, 0.03)),
    # Last, since they say least: a "stone floor" is stone.
    "floor": ((0.76, 0.62, 0.45), _laid(8, 2, 0.19, 0.025)),
    "ground land": ((0.52, 0.44, 0.3), _mottled(0.05, 0.04)),
}


def ground_patch(name: str, size: tuple[float, float]) -> Solid:
    """A slab of `size` metres along x and z with rounded corners, centred, its top at y = 0."""
    words = [singular(word) for word in split_words(name)]
    surface = next(
        (each for names, each in SURFACES.items() if set(names.split()) & set(words)), None
    )
    if surface is None:
        known = ", ".join(names.split()[0] for names in SURFACES)
        raise InputError("no_exemplar", f"There is no ground like {name!r}. There is: {known}.")
    colour, pattern = surface
    rgb = pattern(np.random.default_rng(0))[..., None] * (named_colour(" ".join(words)) or colour)
    texture = (255 * np.dstack([rgb, np.ones((SIZE, SIZE))]).clip(0, 1)).astype(np.uint8)

    sides, longest = 64, max(size)
    angle = np.arange(sides) * 2 * np.pi / sides
    circle = np.c_[np.cos(angle), np.sin(angle)]
    outline = circle / np.linalg.norm(circle, 8, axis=1, keepdims=True) * size / 2
    top = np.insert(np.r_[outline, [[0, 0]]], 1, 0, axis=1)  # the centre comes last
    vertices = np.r_[top, top - [0, THICKNESS * longest, 0]]
    a, b, below = np.arange(sides), (np.arange(sides) + 1) % sides, sides + 1
    fan = np.c_[np.full(sides, sides), b, a]
    faces = np.r_[fan, fan[:, ::-1] + below, np.c_[a, b, a + below], np.c_[b, b + below, a + below]]
    patch = Solid.painted(vertices, faces, texture=texture, uvs=vertices[:, ::2] / longest + 0.5)
    patch.light[sides:] = 0.7
    return patch
