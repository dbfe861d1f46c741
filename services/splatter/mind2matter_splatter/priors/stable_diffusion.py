"""Stable Diffusion as the object prior. It sees one view at a time, and is told which in words."""

from dataclasses import dataclass
from functools import lru_cache

from diffusers import UNet2DConditionModel
from torch import Tensor

from mind2matter.schemas.scene import Quality
from mind2matter.settings import Settings
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.priors.base import Recipe, Subject
from mind2matter_splatter.priors.guidance import DiffusionGuide
from mind2matter_splatter.priors.latent_diffusion import LatentDiffusion
from mind2matter_splatter.priors.recipes import object_recipe
from mind2matter_splatter.priors.weights import Placement, load_strictly, loading

GUIDANCE = 100


@lru_cache(maxsize=1)  # the object prior and the scene prior share one copy
def load_stable_diffusion(model: str, placement: Placement) -> LatentDiffusion:
    with loading("stable_diffusion", model):
        unet = load_strictly(UNet2DConditionModel, model, "unet", placement.denoiser)
        return LatentDiffusion.load(model, unet, placement)


def view_prompts(prompt: str, cameras: Cameras) -> list[str]:
    """Name the side that each camera sees, or the model would put a face on all four."""
    return [
        f"{prompt}, {'side' if abs(x) > abs(z) else 'front' if z < 0 else 'back'} view"
        for x, _, z in cameras.viewmats[:, 2, :3].tolist()  # the way that it looks
    ]


@dataclass
class StableDiffusionPrior:
    model: LatentDiffusion
    name = "stable-diffusion"
    retrieves = False

    @staticmethod
    def load(settings: Settings) -> "StableDiffusionPrior":
        model = load_stable_diffusion(settings.stable_diffusion, Placement.of(settings))
        return StableDiffusionPrior(model)

    def recipe(self, quality: Quality, *, warm: bool) -> Recipe:
        return object_recipe(quality, self.model.resolution, warm=warm)

    def guide(self, subject: Subject) -> DiffusionGuide:
        return DiffusionGuide(
            self.model,
            GUIDANCE,
            lambda cameras: self.model.conditions(view_prompts(subject.prompt, cameras)),
            self._noise,
        )

    def _noise(self, noisy: Tensor, timestep: int, texts: Tensor, cameras: Cameras) -> Tensor:
        return self.model.unet(noisy, timestep, texts).sample
