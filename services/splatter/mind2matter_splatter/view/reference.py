"""The reference view, cut out from its background and inflated into a first solid."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from skimage.segmentation import watershed
from torch import Tensor

from mind2matter.errors import InputError
from mind2matter_splatter.cameras import Cameras, orbit
from mind2matter_splatter.library.cutouts import foreground
from mind2matter_splatter.library.inflation import SHAPES, Shape, inflate
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.view.pictures import as_image, as_tensor
from mind2matter_splatter.view.regions import Segmenter

SIZE = 256  # px
FOV = 5.0  # degrees: inflation knows no perspective
TOLERANCE = 70  # of 255: a generated outline is soft
RIM = 3  # px of the outline whose colour is mixed with the background's
AT_EDGE = 0.1  # a region that holds this share of the picture's edge is background
SMALLEST = 0.005  # of the picture


@dataclass(frozen=True)
class Reference:
    image: Tensor  # [SIZE, SIZE, 3], on white
    mask: Tensor  # [SIZE, SIZE]: 1 on the object
    core: Tensor  # the mask without its rim
    solid: Solid  # about the origin, with a longest side of 1
    middle: Tensor  # [3]: the point at the middle of the image
    width: float  # of the image, in the solid's units

    @classmethod
    def of(cls, view: Tensor, segment: Segmenter, shape: Shape = SHAPES["round"]) -> Self:
        """From a generated image [H, W, 3]. `segment` is used if its background is not plain."""
        picture = as_image(view).resize((SIZE, SIZE), Image.Resampling.LANCZOS)
        image = as_tensor(picture).to(view.device)
        mask = object_mask(image, segment)
        rows, columns = ndimage.find_objects(mask.astype(np.int8))[0]
        longest = max(rows.stop - rows.start, columns.stop - columns.start)
        middle = (SIZE - columns.start - columns.stop, rows.start + rows.stop - SIZE, 0)

        picture.putalpha(Image.fromarray(mask))
        solid = inflate(picture, shape)
        inside, core = (
            torch.tensor(each).to(image) for each in (mask, ndimage.binary_erosion(mask, None, RIM))
        )
        return cls(
            image=1 + inside[..., None] * (image - 1),
            mask=inside,
            core=core,
            solid=replace(solid, light=np.ones_like(solid.light)),  # the image has its shading
            middle=torch.tensor(middle) / (2 * longest),
            width=SIZE / longest,
        )

    def cameras(self, azimuth: float = 0, elevation: float = 0, size: int = SIZE) -> Cameras:
        """The camera that sees the solid as the image shows it, turned by so many degrees."""
        distance = self.width / 2 / math.tan(math.radians(FOV) / 2)
        return orbit(torch.tensor([azimuth]), elevation, distance, size, FOV, self.middle)


def object_mask(image: Tensor, segment: Segmenter) -> np.ndarray:
    """The largest object in an image [H, W, 3]."""
    try:
        mask = foreground(np.asarray(as_image(image)), TOLERANCE)
    except ValueError:  # the background is not plain
        rough = _away_from_edges(segment(image).cpu().numpy(), len(image))
        mask = _snapped(rough, image.cpu().numpy())
    parts = ndimage.label(mask)[0]
    areas = np.bincount(parts[mask], minlength=1)
    if areas.max() < SMALLEST * mask.size:
        raise InputError(
            "empty_view",
            "The view drawn from this EEG shows no object apart from its background. Send more "
            "epochs or another seed, or take the caption route.",
        )
    return parts == areas.argmax()


def _away_from_edges(regions: np.ndarray, size: int) -> np.ndarray:
    edge = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    inner = np.bincount(edge, minlength=regions.max() + 1) < AT_EDGE * len(edge)
    return ndimage.zoom(inner[regions].astype(float), size / len(regions), order=1) > 0.5


def _snapped(rough: np.ndarray, image: np.ndarray) -> np.ndarray:
    """Regions are coarse: move their outline to the strongest edge of the image near it."""
    near = len(image) / 8
    inside, outside = (ndimage.distance_transform_edt(each) for each in (rough, ~rough))
    markers = 2 * (inside > min(near, inside.max() / 2)) + (outside > near / 4)
    edges = sum(ndimage.gaussian_gradient_magnitude(plane, 2) for plane in image.transpose(2, 0, 1))
    return watershed(edges, markers) == 2
