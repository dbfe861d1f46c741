"""The regions of a picture, and the region loss (equation 2 of the colour-consistency paper).

The paper runs SAM on the generated image too, which gives neither classes nor a gradient. Here the
stimulus is segmented once, and a generated image is scored against each region's mean feature.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from sklearn.cluster import AgglomerativeClustering
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, cross_entropy, normalize, one_hot
from transformers import SamModel

from mind2matter.hub import load_network
from mind2matter.settings import Settings
from mind2matter_splatter.view.features import FeatureNetwork, as_input

CLUSTERS = 4
PROMPTS = 4  # points across the picture, and down it
TEMPERATURE = 0.1

Segmenter = Callable[[Tensor], Tensor]  # from an image [H, W, 3] to region numbers [h, w], from 0


def load_segmenter(settings: Settings, features: FeatureNetwork) -> Segmenter:
    if not settings.segmenter:
        return partial(_by_features, features)
    sam = load_network(SamModel, settings.segmenter, "MIND2MATTER_SEGMENTER", dtype=torch.float32)
    return partial(_by_sam, sam.to(settings.device))


@torch.no_grad()
def _by_features(features: FeatureNetwork, image: Tensor) -> Tensor:
    grid = normalize(features.meaning(image[None], zoom=2))[0]
    numbers = AgglomerativeClustering(CLUSTERS).fit_predict(grid.flatten(1).T.cpu())
    return torch.tensor(numbers, device=image.device).view(grid.shape[1:])


@torch.no_grad()
def _by_sam(sam: Any, image: Tensor) -> Tensor:
    """One mask for each point of a grid. The smaller is laid over the larger."""
    side = sam.config.vision_config.image_size
    steps = (torch.arange(PROMPTS).to(image) + 0.5) * side / PROMPTS
    points = torch.cartesian_prod(steps, steps)[None, :, None]
    found = sam(as_input(image[None], side), input_points=points)
    best = found.iou_scores[0].argmax(1)
    masks = found.pred_masks[0, torch.arange(len(best)), best] > 0
    numbers = torch.zeros_like(masks[0], dtype=torch.long)
    laid: list[Tensor] = []
    for mask in sorted(masks, key=lambda mask: -int(mask.sum())):
        if all((mask & other).sum() < 0.8 * (mask | other).sum() for other in laid):
            laid.append(mask)
            numbers[mask] = len(laid)
    return numbers.unique(return_inverse=True)[1]


@dataclass(frozen=True)
class Regions:
    """One stimulus, as the region loss sees it."""

    shares: Tensor  # [regions, h, w]: p of equation 2
    means: Tensor  # [regions, features], of unit length

    @classmethod
    @torch.no_grad()
    def of(cls, image: Tensor, segment: Segmenter, features: FeatureNetwork) -> Self:
        grid = normalize(features.meaning(image[None]))[0]
        masks = one_hot(segment(image)).permute(2, 0, 1).float()
        shares = adaptive_avg_pool2d(masks, grid.shape[-1])
        return cls(shares, normalize(torch.einsum("rhw,fhw->rf", shares, grid)))


def region_loss(image: Tensor, regions: Regions, features: FeatureNetwork) -> Tensor:
    """How badly each place of `image` [H, W, 3] is assigned to the stimulus's region there."""
    grid = normalize(features.meaning(image[None]))
    logits = torch.einsum("rf,cfhw->crhw", regions.means, grid) / TEMPERATURE
    return cross_entropy(logits, regions.shares[None])
