"""Repaint the main surfaces of a solid, keeping its shading and its details."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter

from mind2matter.words.colours import Colour
from mind2matter_splatter.library.solid import Solid

COVER = 0.6  # main colours are taken until this much of what catches the eye is repainted
LUMA = np.array([0.3, 0.55, 0.15])
TABLE_SIZE = 25


def recoloured(solid: Solid, colour: Colour) -> Solid:
    mains = _main_colours(solid)
    colors = _repaint(solid.colors, mains, colour)
    steps = np.linspace(0, 1, TABLE_SIZE)
    cube = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], -1)  # red runs fastest
    textures = []
    for slot, texture in enumerate(solid.textures):
        faces = solid.texture_ids == slot
        table = _repaint(cube * solid.colors[faces].mean((0, 1)), mains, colour)
        lookup = ImageFilter.Color3DLUT(TABLE_SIZE, table)
        textures.append(np.asarray(Image.fromarray(texture).filter(lookup)))
        colors[faces] = 1
    return replace(solid, colors=colors, textures=tuple(textures))


def _main_colours(solid: Solid) -> list[np.ndarray]:
    """The colours of the body: a car's paint, and not its tyres or its underside."""
    unlit = replace(solid, light=np.ones_like(solid.light))
    _, normals, colors, _ = unlit.sample(600, np.random.default_rng(0))
    vivid = 0.3 + 0.5 * np.ptp(colors, axis=1) + 0.5 * colors.max(1)
    weights = vivid * np.where(normals[:, 1] < -0.5, 0.1, 1)
    weights /= weights.sum()
    alike = _likeness(colors[:, None], colors)
    mains: list[np.ndarray] = []
    while weights.sum() > 1 - COVER and len(mains) < 4:
        members = alike[(alike @ weights).argmax()]
        main = np.average(colors, axis=0, weights=members * weights)
        if weights.sum() < 1 - COVER / 2 and np.ptp(main) < 0.1 and main.max() < 0.5:
            break  # dark greys beside a body colour are windows, tyres and shadows
        mains.append(main)
        weights = weights * (1 - members)
    return mains


def _likeness(colors: np.ndarray, other: np.ndarray) -> np.ndarray:
    """1 for lighter and darker shades of one colour, falling to 0 for a different one."""
    a, b = colors + 0.15, other + 0.15  # near black, hue is noise
    brightest_a, brightest_b = a.max(-1, keepdims=True), b.max(-1, keepdims=True)
    hue = np.linalg.norm(a / brightest_a - b / brightest_b, axis=-1)
    shade = np.abs(np.log(brightest_a / brightest_b))[..., 0]
    return np.clip(2.5 - np.hypot(hue / 0.17, shade / 0.4), 0, 1)


def _repaint(colors: np.ndarray, mains: list[np.ndarray], colour: Colour) -> np.ndarray:
    painted = np.array(colors, np.float32)
    tones = np.array(mains) @ LUMA + 0.2
    for main, tone in zip(mains[::-1], tones[::-1], strict=True):
        # Darker main colours stay somewhat darker, so that a roof still differs from its wall.
        shading = (colors @ LUMA + 0.2) / tone * np.sqrt(tone / tones.max())
        paint = np.minimum(shading[..., None] * colour, 1)
        painted += _likeness(colors, main)[..., None] * (paint - painted)
    return painted
