"""MVDream as the object prior: it denoises four views at once, so they agree on one object."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mind2matter.schemas.scene import Quality
from mind2matter.settings import Settings
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.priors.base import Recipe, Subject
from mind2matter_splatter.priors.guidance import DiffusionGuide
from mind2matter_splatter.priors.latent_diffusion import LatentDiffusion
from mind2matter_splatter.priors.multiview_unet import VIEWS, load_unet
from mind2matter_splatter.priors.recipes import object_recipe
from mind2matter_splatter.priors.weights import Placement, loading

GUIDANCE = 50
SUFFIX = ", 3d asset"  # it ended the captions of the renders that MVDream was trained on
ELEVATIONS = (0, 30)  # degrees; the range of those renders


def camera_labels(cameras: Cameras) -> Tensor:
    """MVDream's camera-to-world matrices, row by row [C, 16].

    Its world has the front on +X and Z up, its cameras have OpenGL's axes, and they stand at a
    distance of 1.
    """
    poses = torch.linalg.inv(cameras.viewmats)[:, [2, 0, 1, 3]] * torch.tensor([1, -1, -1, 1])
    poses[:, :3, 3] = normalize(poses[:, :3, 3], dim=1)
    return poses.flatten(1)


@dataclass
class MVDreamPrior:
    model: LatentDiffusion
    name = "mvdream"
    retrieves = False

    @staticmethod
    def load(settings: Settings) -> "MVDreamPrior":
        placement = Placement.of(settings)
        with loading("mvdream", settings.mvdream):
            unet = load_unet(settings.mvdream, placement.denoiser)
            return MVDreamPrior(LatentDiffusion.load(settings.mvdream, unet, placement))

    def recipe(self, quality: Quality, *, warm: bool) -> Recipe:
        recipe = object_recipe(quality, self.model.resolution, warm=warm)
        return replace(recipe, views=VIEWS, elevations=ELEVATIONS)

    def guide(self, subject: Subject) -> DiffusionGuide:
        texts = self.model.conditions([subject.prompt + SUFFIX] * VIEWS)
        return DiffusionGuide(self.model, GUIDANCE, lambda cameras: texts, self._noise)

    def _noise(self, noisy: Tensor, timestep: int, texts: Tensor, cameras: Cameras) -> Tensor:
        labels = self.model.as_input(camera_labels(cameras)).repeat(2, 1)
        return self.model.unet(noisy, timestep, texts, class_labels=labels).sample
