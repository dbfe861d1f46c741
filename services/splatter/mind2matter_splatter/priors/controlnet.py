"""The scene prior: Stable Diffusion, held by a depth ControlNet to the boxes of the layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from diffusers import ControlNetModel
from torch import Tensor

from mind2matter.schemas.layout import Box
from mind2matter.schemas.scene import Quality
from mind2matter.settings import Settings
from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.priors.base import Recipe, Subject
from mind2matter_splatter.priors.guidance import DiffusionGuide
from mind2matter_splatter.priors.latent_diffusion import LatentDiffusion
from mind2matter_splatter.priors.layout_depth import depth_picture
from mind2matter_splatter.priors.recipes import object_recipe, scene_recipe
from mind2matter_splatter.priors.stable_diffusion import load_stable_diffusion
from mind2matter_splatter.priors.weights import Placement, load_strictly, loading

GUIDANCE = 100


@dataclass
class ControlNetPrior:
    model: LatentDiffusion
    controlnet: ControlNetModel
    name = "controlnet"
    retrieves = False

    @staticmethod
    def load(settings: Settings) -> "ControlNetPrior":
        placement = Placement.of(settings)
        model = load_stable_diffusion(settings.stable_diffusion, placement)
        with loading("controlnet", settings.controlnet):
            controlnet = load_strictly(ControlNetModel, settings.controlnet, "", placement.denoiser)
            for key in ("cross_attention_dim", "block_out_channels", "layers_per_block"):
                if (own := controlnet.config[key]) != (base := model.unet.config[key]):
                    raise ValueError(f"its {key} is {own}; {settings.stable_diffusion} has {base}")
            return ControlNetPrior(model, controlnet.to(placement.device))

    def recipe(self, quality: Quality, *, warm: bool) -> Recipe:
        if warm:
            return scene_recipe(quality, self.model.resolution)
        return object_recipe(quality, self.model.resolution, warm=False)

    def guide(self, subject: Subject) -> DiffusionGuide:
        return DiffusionGuide(
            self.model,
            GUIDANCE,
            lambda cameras: self.model.conditions([subject.prompt] * len(cameras)),
            partial(self._noise, subject.boxes),
        )

    def _noise(
        self, boxes: Sequence[Box], noisy: Tensor, timestep: int, texts: Tensor, cameras: Cameras
    ) -> Tensor:
        model = self.model
        depth = model.as_input(depth_picture(boxes, cameras, model.resolution, noisy.device))
        control = self.controlnet(noisy, timestep, texts, depth.repeat(2, 1, 1, 1))
        return model.unet(
            noisy,
            timestep,
            texts,
            down_block_additional_residuals=control.down_block_res_samples,
            mid_block_additional_residual=control.mid_block_res_sample,
        ).sample
