"""Draw an OpenMoji without the black outline that would blacken the sides of its solid."""

import io
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import resvg_py
from PIL import Image
from scipy import ndimage

from mind2matter_splatter.library.inflation import nearest_in

SIZE = 432
STROKE = 2 * SIZE / 72  # every line is 2 units wide, in a drawing of 72
WIRE = (78, 74, 72)  # a part that is only a line, such as a leg or a handle
INK = 0.6  # how much a line inside the outline darkens the colour beside it


def draw_openmoji(path: Path) -> Image.Image:
    """The outline takes the colour that it encloses. Eyes, mouths and inner lines stay."""
    tree = ElementTree.parse(path).getroot()
    whole = _rasterise(tree)
    for group in list(tree):
        if group.get("id", "").startswith("line"):
            tree.remove(group)
    fills = _rasterise(tree)

    solid = whole[..., 3] >= 128
    filled = ndimage.binary_erosion(fills[..., 3] == 255)
    if not filled.any():
        filled = solid
    to_fill, nearest = nearest_in(filled)
    base = fills[nearest][..., :3].astype(np.float32)
    wire = np.clip(to_fill / STROKE - 1.1, 0, 0.4)[..., None] / 0.4
    base += wire * (WIRE - base)

    darkening = 1 - whole[..., :3].max(2) / np.maximum(base.max(2), 1)
    inner = np.clip(ndimage.distance_transform_edt(solid) - 1.25 * STROKE, 0, 2) / 2
    cores = ndimage.distance_transform_edt(darkening > 0.7) > 0.72 * STROKE  # wider than any line
    dots = ndimage.maximum_filter(cores, round(1.8 * STROKE))
    ink = inner * np.where(dots, 0.85, INK) * darkening.clip(0, 1)
    return Image.fromarray(np.dstack([base * (1 - ink[..., None]), whole[..., 3]]).astype(np.uint8))


def _rasterise(tree: ElementTree.Element) -> np.ndarray:
    png = resvg_py.svg_to_bytes(
        ElementTree.tostring(tree, "unicode"), width=SIZE, height=SIZE, skip_system_fonts=True
    )
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
