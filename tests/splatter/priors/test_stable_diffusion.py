import torch

from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.priors import load_object_prior, load_scene_prior
from mind2matter_splatter.priors.stable_diffusion import view_prompts


def test_each_view_is_named_in_its_prompt():
    cameras = orbit(torch.tensor([0, 40, 90, 180, 270, 330]), 20, distance=2, size=8)
    sides = ["front", "front", "side", "back", "side", "front"]
    assert view_prompts("a cat", cameras) == [f"a cat, {side} view" for side in sides]


def test_the_object_prior_and_the_scene_prior_share_one_model(settings):
    settings.object_prior = "stable-diffusion"
    assert load_object_prior(settings).model is load_scene_prior(settings).model
