"""Between Pillow's images and tensors [H, W, 3] in 0..1."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from mind2matter.errors import InputError
from mind2matter.pictures import square_on_white

PLAIN_WHITE = 0.25  # a pixel that is nearer to white than this counts as background


def as_tensor(image: Image.Image) -> Tensor:
    return torch.tensor(np.asarray(image)) / 255


def as_image(pixels: Tensor) -> Image.Image:
    return Image.fromarray((255 * pixels.clamp(0, 1)).round().byte().cpu().numpy())


def read_picture(path: Path, side: int) -> Tensor:
    """A stimulus, whole and upright, on a white square."""
    try:
        with Image.open(path) as file:
            return as_tensor(square_on_white(file, side))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("bad_stimuli", f"{path} is not a usable image: {error}") from error


def picture_fingerprint(path: Path) -> str:
    return sha256(read_picture(path, 16).numpy().tobytes()).hexdigest()[:12]


def not_white(images: Tensor) -> Tensor:
    return (1 - images).amax(-1) > PLAIN_WHITE


def mean_colour(images: Tensor) -> Tensor:
    """[3]: of all that is not white in an image, or in several."""
    weights = not_white(images)[..., None] + 1e-6
    return (images * weights).flatten(0, -2).sum(0) / weights.sum()
