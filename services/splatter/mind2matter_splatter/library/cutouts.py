"""Read a picture of one object, cut out from its background."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from mind2matter.errors import InputError
from mind2matter_splatter.library.inflation import Shape, inflate
from mind2matter_splatter.library.solid import Solid

IMAGE_SUFFIXES = (".png", ".webp", ".jpg", ".jpeg")
WORKING_SIZE = 768
TOLERANCE = 14  # of 255: JPEG noise on a plain background


def load_cutout(path: Path, shape: Shape) -> Solid:
    """The background may be transparent, or one plain colour that reaches the picture's edges."""
    try:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("RGBA")
        image.thumbnail((WORKING_SIZE, WORKING_SIZE))
        if np.asarray(image)[..., 3].min() >= 128:
            image.putalpha(Image.fromarray(foreground(np.asarray(image)[..., :3])))
        return inflate(image, shape)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("broken_asset", f"{path} is not a usable image: {error}") from error


def foreground(rgb: np.ndarray, tolerance: float = TOLERANCE) -> np.ndarray:
    border = np.pad(np.zeros(np.subtract(rgb.shape[:2], 2), bool), 1, constant_values=True)
    plain = np.abs(rgb - np.median(rgb[border], axis=0)).max(2) <= tolerance
    if plain[border].mean() < 0.9:
        raise ValueError("its background is neither transparent nor plain; cut the object out")
    return ndimage.binary_fill_holes(ndimage.binary_opening(~plain))
