"""The priors that guide score distillation, chosen by the settings.

Each diffusion prior is imported only once chosen, since diffusers takes seconds to import.
"""

from mind2matter.settings import Settings
from mind2matter_splatter.priors.base import Prior
from mind2matter_splatter.priors.exemplar import OBJECT_RECIPES, SCENE_RECIPES, ExemplarPrior


def load_object_prior(settings: Settings) -> Prior:
    match settings.object_prior:
        case "exemplar":
            return ExemplarPrior(OBJECT_RECIPES)
        case "mvdream":
            from mind2matter_splatter.priors.mvdream import MVDreamPrior

            return MVDreamPrior.load(settings)
        case "stable-diffusion":
            from mind2matter_splatter.priors.stable_diffusion import StableDiffusionPrior

            return StableDiffusionPrior.load(settings)


def load_scene_prior(settings: Settings) -> Prior:
    match settings.scene_prior:
        case "exemplar":
            return ExemplarPrior(SCENE_RECIPES)
        case "controlnet":
            from mind2matter_splatter.priors.controlnet import ControlNetPrior

            return ControlNetPrior.load(settings)
