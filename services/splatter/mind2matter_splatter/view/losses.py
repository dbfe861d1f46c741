"""Stage B of the colour-consistency paper: the losses that turn a reference view into 3D."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Generator, Tensor
from torch.nn.functional import adaptive_avg_pool2d, mse_loss

from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.optimise.sds import sds_loss
from mind2matter_splatter.priors.base import Subject, Views
from mind2matter_splatter.splats import Splats
from mind2matter_splatter.view.features import FeatureNetwork, embed
from mind2matter_splatter.view.prior import CodePrior
from mind2matter_splatter.view.reference import Reference

STYLE = 0.01  # lambda of equation 7
FEATURES = 0.002  # beside the pixels, whose gradient is some hundred times smaller


@dataclass(frozen=True)
class Weights:
    """Zero leaves a loss out."""

    reference: float = 1.0
    sds: float = 0.02
    alignment: float = 5e-5
    colour: float = 1.0


class Render(NamedTuple):
    image: Tensor  # [C, H, W, 3], on white
    alpha: Tensor  # [C, H, W]

    @staticmethod
    def of(splats: Splats, cameras: Cameras) -> "Render":
        colours, alphas, _ = splats.rasterize(cameras)
        return Render(colours + 1 - alphas, alphas[..., 0])


def reference_loss(front: Render, reference: Reference) -> Tensor:
    """From the front, the splats have the reference view's outline and colours."""
    colours = (front.image[0] - reference.image) * reference.core[..., None]
    return colours.square().mean() + mse_loss(front.alpha[0], reference.mask)


def alignment_loss(view: Render, embedding: Tensor, image_target: str) -> Tensor:
    """Equation 6: from other angles too, the splats mean what the EEG means."""
    return 1 - (embed(view.image, image_target) @ embedding).mean()


def content_loss(view: Render, deep: Tensor, content: Render, content_deep: Tensor) -> Tensor:
    """A new view keeps the pixels, the outline and the features of the first solid's."""
    pixels = mse_loss(view.image, content.image) + mse_loss(view.alpha, content.alpha)
    return pixels + FEATURES * _relative(deep, content_deep)


def style_loss(grams: list[Tensor], wanted: list[Tensor]) -> Tensor:
    """A new view has the colours and the textures of the reference view."""
    pixels, *levels = (_relative(*pair) for pair in zip(grams, wanted, strict=True))
    return pixels + FEATURES * torch.stack(levels).sum()


def gram_matrices(view: Render, levels: list[Tensor]) -> list[Tensor]:
    """Of the pixels and of each level, over the object alone: it fills more of some views."""
    grams = []
    for level in [view.image.permute(0, 3, 1, 2), *levels]:
        weights = adaptive_avg_pool2d(view.alpha.detach(), level.shape[-1]).flatten() ** 4
        rows = level.movedim(1, -1).flatten(0, 2)
        grams.append(rows.T @ (rows * weights[:, None]) / weights.sum().clamp(min=1e-6))
    return grams


def _relative(values: Tensor, wanted: Tensor) -> Tensor:
    return mse_loss(values, wanted) / wanted.square().mean().clamp(min=1e-6)


def _angles(cameras: Cameras) -> tuple[float, float]:
    """The first camera's azimuth, from -180, and its elevation, in degrees."""
    x, y, z = (-cameras.viewmats[0, 2, :3]).tolist()
    return math.degrees(math.atan2(x, z)), math.degrees(math.asin(y))


@dataclass
class Objective:
    """The weighted sum of the losses, for one step's views."""

    reference: Reference
    prior: CodePrior
    embedding: Tensor
    image_target: str
    features: FeatureNetwork
    weights: Weights
    generator: Generator

    def __post_init__(self) -> None:
        self.guide = self.prior.guide(Subject(""))
        style = Render(self.reference.image[None], self.reference.core[None])
        self.style = gram_matrices(style, self.features.levels(style.image))

    def __call__(self, splats: Splats, views: Views) -> Tensor:
        weights, terms = self.weights, []
        view = Render.of(splats, views.cameras)
        if weights.reference:
            front = Render.of(splats, self.reference.cameras())
            terms.append(weights.reference * reference_loss(front, self.reference))
        if weights.sds:
            known = self._within_arc(views)
            terms.append(weights.sds * sds_loss(splats, self.guide, known, self.generator))
        if weights.alignment and abs(_angles(views.cameras)[0]) < 90:  # nobody saw the back
            alignment = alignment_loss(view, self.embedding, self.image_target)
            terms.append(weights.alignment * alignment)
        if weights.colour:
            terms.append(weights.colour * self._colour_loss(view, views.cameras))
        return torch.stack(terms).sum()

    def _colour_loss(self, view: Render, cameras: Cameras) -> Tensor:
        """Equation 7. The style is the generated view's, because a user has no stimulus image."""
        drawn = self.reference.solid.render(cameras)
        colours, alpha = (torch.from_numpy(each).to(view.image) for each in drawn)
        first = Render(colours + 1 - alpha[..., None], alpha)
        levels = self.features.levels(view.image)
        content = content_loss(view, levels[-1], first, self.features.levels(first.image)[-1])
        return content + STYLE * style_loss(gram_matrices(view, levels), self.style)

    def _within_arc(self, views: Views) -> Views:
        """The step's view, as near to the front as the prior needs, and framed as a stimulus."""
        azimuth, elevation = (angle * self.prior.arc / 180 for angle in _angles(views.cameras))
        cameras = self.reference.cameras(azimuth, elevation, views.cameras.width)
        return replace(views, cameras=cameras, background=torch.ones(3))
