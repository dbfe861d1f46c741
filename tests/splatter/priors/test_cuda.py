import pytest
import torch

from benchmarks.diffusion import HEADER, PRIORS, measure, row
from mind2matter.settings import Settings
from mind2matter_splatter.priors import load_scene_prior
from mind2matter_splatter.priors.weights import Placement
from tests.splatter.priors.jobs import assert_builds


@pytest.mark.gpu
@pytest.mark.parametrize("prior", ["mvdream", "stable-diffusion"])
def test_a_job_runs_on_small_networks_in_half_precision(settings, tmp_path, prior):
    settings.device, settings.object_prior = "cuda", prior
    assert_builds(settings, tmp_path / "scene")


@pytest.mark.gpu
@pytest.mark.parametrize("name", PRIORS)
def test_a_full_size_step_fits_beside_the_language_model(name, capsys):
    placement = Placement.of(Settings(device="cuda"))
    prior = PRIORS[name](placement)
    cost = measure(prior, placement.device, steps=20)
    with capsys.disabled():
        print(f"\n{HEADER}\n{row(prior, cost)}")
    assert cost.gigabytes < 8  # what Mistral leaves of a 24 GB card


def test_steps_are_measured_without_cuda_too(settings):
    prior = load_scene_prior(settings)
    cost = measure(prior, torch.device("cpu"), steps=2)
    assert cost.seconds > 0 and row(prior, cost).startswith("| controlnet | ")
