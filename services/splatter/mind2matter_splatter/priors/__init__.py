"""The priors that guide score distillation, chosen by the settings."""

from mind2matter.errors import UnavailableError
from mind2matter.settings import Settings
from mind2matter_splatter.priors.base import Prior
from mind2matter_splatter.priors.exemplar import OBJECT_RECIPES, SCENE_RECIPES, ExemplarPrior


def load_object_prior(settings: Settings) -> Prior:
    if settings.object_prior != "exemplar":
        raise UnavailableError("no_prior", "Set MIND2MATTER_OBJECT_PRIOR to exemplar.")
    return ExemplarPrior(OBJECT_RECIPES)


def load_scene_prior(settings: Settings) -> Prior:
    if settings.scene_prior != "exemplar":
        raise UnavailableError("no_prior", "Set MIND2MATTER_SCENE_PRIOR to exemplar.")
    return ExemplarPrior(SCENE_RECIPES)
