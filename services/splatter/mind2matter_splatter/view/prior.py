"""The diffusion model under one request's codes, as a prior for the optimiser."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.priors.base import Rates, Recipe, Subject
from mind2matter_splatter.priors.guidance import DiffusionGuide
from mind2matter_splatter.priors.recipes import object_recipe
from mind2matter_splatter.view.diffusion import CodeDiffusion

GUIDANCE = 20  # of a pretrained model; the small one needs none
SMALL_ARC = 12.0  # degrees
_DRAFT = Recipe(
    steps=24,
    sizes=(224,),
    rates=Rates(means=3e-4, quats=0.01, log_scales=0.03, logits=0.1, colors=0.01),
    views=1,
    elevations=(-20, 45),
    times=(0.8, 0.3),
    splats=7500,
    budget=8000,
    densify_every=40,
    largest=0.02,
)
SMALL_RECIPES = {
    "draft": _DRAFT,
    "standard": replace(_DRAFT, steps=80, splats=15_000, budget=16_000),
    "fine": replace(_DRAFT, steps=240, splats=36_000, budget=40_000),
}


@dataclass(frozen=True)
class CodePrior:
    model: CodeDiffusion
    codes: Tensor  # [tokens, width]
    name = "eeg-diffusion"
    retrieves = False

    @property
    def arc(self) -> float:
        """How far from the front it can guide, in degrees.

        A model that has seen only the stimuli would paint their front on every side.
        """
        return 180.0 if self.model.base else SMALL_ARC

    def recipe(self, quality: Quality, *, warm: bool) -> Recipe:
        if self.model.base:
            return object_recipe(quality, self.model.resolution, warm=warm)
        return SMALL_RECIPES[quality]

    def guide(self, subject: Subject) -> DiffusionGuide:
        scale = GUIDANCE if self.model.base else 1
        return DiffusionGuide(self.model, scale, self._conditions, self._noise)

    def _conditions(self, cameras: Cameras) -> Tensor:
        both = torch.stack([self.codes, torch.zeros_like(self.codes)])
        return both.repeat_interleave(len(cameras), 0)

    def _noise(self, noisy: Tensor, timestep: int, codes: Tensor, cameras: Cameras) -> Tensor:
        predicted = self.model.predict(noisy, timestep, codes)
        if self.model.predicts_noise:
            return predicted
        share = self.model.signal_shares[timestep]
        return (noisy - share**0.5 * predicted) / (1 - share) ** 0.5
