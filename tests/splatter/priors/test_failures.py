"""A diffusion prior that goes wrong ends the job with the cause, and nothing is published."""

import math

import pytest
import torch

from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter_splatter.priors.guidance import DiffusionGuide
from mind2matter_splatter.scene import SceneBuilder
from tests.splatter.priors.jobs import assert_builds, build
from tests.splatter.priors.small_models import WEIGHTS, rewrite


@pytest.fixture
def builder(settings):
    return SceneBuilder(settings)


def failure(builder, folder):
    with pytest.raises(Mind2MatterError) as raised:
        build(builder, folder)
    assert not any(folder.iterdir())
    return raised.value


@pytest.mark.parametrize("prior", ["mvdream", "stable-diffusion"])
def test_a_sound_prior_builds_a_scene(settings, brief, tmp_path, prior):
    settings.object_prior = prior
    assert_builds(settings, tmp_path / "scene")


@pytest.mark.parametrize("prior", ["object_prior", "scene_prior"])
def test_a_loss_that_is_not_finite_fails_the_job(builder, brief, tmp_path, prior):
    getattr(builder, prior).model.unet.conv_in.weight.mul_(1e38)  # its activations overflow
    error = failure(builder, tmp_path / "scene")
    assert error.code == "diverged" and "MIND2MATTER_HALF_PRECISION" in error.message


def test_a_gradient_that_is_not_finite_fails_the_job(builder, brief, tmp_path):
    layer = builder.object_prior.model.vae.quant_conv
    layer.register_full_backward_hook(lambda _, gradients, __: (gradients[0] * math.inf,))
    assert failure(builder, tmp_path / "scene").code == "diverged"


def exhaust_the_cpu(*_):
    torch.empty(2**60, dtype=torch.uint8)


def exhaust_the_gpu(*_):
    raise torch.OutOfMemoryError("CUDA out of memory.")


@pytest.mark.parametrize("exhaust", [exhaust_the_cpu, exhaust_the_gpu])
def test_running_out_of_memory_fails_the_job_and_not_the_next(builder, brief, tmp_path, exhaust):
    with builder.scene_prior.controlnet.register_forward_pre_hook(exhaust):
        assert failure(builder, tmp_path / "first").code == "out_of_memory"
    assert (tmp_path / "second" / build(builder, tmp_path / "second").files["ply"]).exists()


def test_a_prior_that_sees_nothing_fails_the_job(builder, tmp_path, monkeypatch):
    def background(guide, latents, views, generator):
        return guide.encode(views.background.expand(len(latents), 1, 1, 3))

    monkeypatch.setattr(DiffusionGuide, "denoise", background)
    assert failure(builder, tmp_path / "scene").code == "vanished"


def test_a_prior_that_cannot_load_stops_the_start(settings, models):
    (models / "controlnet" / WEIGHTS).unlink()
    with pytest.raises(UnavailableError, match="MIND2MATTER_CONTROLNET"):
        SceneBuilder(settings)


def test_weights_that_hold_nan_stop_the_start(settings, models):
    rewrite(
        models / "mvdream/unet" / WEIGHTS,
        lambda old: old | {"out.2.bias": old["out.2.bias"] * math.nan},
    )
    with pytest.raises(Mind2MatterError, match="not finite"):
        SceneBuilder(settings)
