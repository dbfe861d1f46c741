import pytest
import torch
from diffusers import DDIMScheduler

from mind2matter.schemas.layout import Box
from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.priors import load_object_prior, load_scene_prior
from mind2matter_splatter.priors.base import Subject, Views
from mind2matter_splatter.priors.latent_diffusion import NEGATIVE_PROMPT
from mind2matter_splatter.priors.layout_depth import depth_picture
from tests.splatter.priors.small_models import BETAS, RESOLUTION, SIDE, latents_of
from tests.splatter.priors.training import controlled, embedded, mvdream_camera

AZIMUTHS = [20, 110, 200, 290]
VIEWS = Views(orbit(torch.tensor(AZIMUTHS), 15, 2, RESOLUTION), torch.ones(3), time=600 / 999)
CAT = Subject("cat", boxes=[Box(prompt="cat", center=(0.2, 0, 0), size=(0.5, 0.7, 0.4))])
LATENTS = torch.randn(4, 4, SIDE, SIDE, generator=torch.Generator().manual_seed(1))


def denoised(prior):
    return prior.guide(CAT).denoise(LATENTS, VIEWS, torch.Generator().manual_seed(0))


def assert_is_guided(prior, predict, prompts, scale):
    """Against diffusers' scheduler, with one pass of `predict` for each half of the guidance."""
    scheduler = DDIMScheduler(**BETAS, clip_sample=False)
    scheduler.set_timesteps(1000)
    noise = torch.randn(LATENTS.shape, generator=torch.Generator().manual_seed(0))
    noisy = scheduler.add_noise(LATENTS, noise, torch.tensor(600))
    wanted, unwanted = (predict(noisy, embedded(each)) for each in (prompts, [NEGATIVE_PROMPT] * 4))
    plain, strong = (
        scheduler.step(each, 600, noisy).pred_original_sample
        for each in (wanted, unwanted + scale * (wanted - unwanted))
    )
    expected = (strong + strong * plain.std() / strong.std()) / 2
    torch.testing.assert_close(denoised(prior), expected, atol=2e-3, rtol=0)


def test_mvdream_is_guided_at_50_by_its_cameras_and_its_suffix(settings):
    prior = load_object_prior(settings)
    labels = torch.stack([mvdream_camera(azimuth, 15) for azimuth in AZIMUTHS])

    def predict(noisy, texts):
        return prior.model.unet(noisy, 600, texts, class_labels=labels).sample

    assert_is_guided(prior, predict, ["cat, 3d asset"] * 4, scale=50)


def test_stable_diffusion_is_guided_at_100_by_the_name_of_each_view(settings):
    settings.object_prior = "stable-diffusion"
    prior = load_object_prior(settings)
    prompts = [f"cat, {side} view" for side in ("front", "side", "back", "side")]
    assert_is_guided(
        prior, lambda noisy, texts: prior.model.unet(noisy, 600, texts).sample, prompts, scale=100
    )


def test_controlnet_is_guided_at_100_by_the_caption_and_the_depth(settings):
    prior = load_scene_prior(settings)
    depth = depth_picture(CAT.boxes, VIEWS.cameras, RESOLUTION, LATENTS.device)
    assert_is_guided(
        prior,
        lambda noisy, texts: controlled(
            prior.model.unet, prior.controlnet, noisy, 600, texts, depth
        ),
        ["cat"] * 4,
        scale=100,
    )


def test_a_step_runs_the_unet_once_and_a_prompt_is_embedded_once(settings):
    prior = load_object_prior(settings)
    batches, texts = [], []
    prior.model.unet.register_forward_pre_hook(lambda _, inputs: batches.append(len(inputs[0])))
    prior.model.text_encoder.register_forward_pre_hook(lambda _, inputs: texts.append(inputs[0]))
    first, second = denoised(prior), denoised(prior)
    assert batches == [8, 8]
    assert len(texts) == 2  # the prompt and the negative prompt
    assert torch.equal(first, second)


@pytest.mark.parametrize("load", [load_object_prior, load_scene_prior])
def test_images_of_any_size_are_encoded_at_the_models_resolution_and_scale(settings, load):
    guide = load(settings).guide(CAT)
    images = torch.rand(2, RESOLUTION, RESOLUTION, 3)
    doubled = images.repeat_interleave(2, 1).repeat_interleave(2, 2)
    for each in (images, doubled):
        torch.testing.assert_close(guide.encode(each), latents_of(images), atol=1e-3, rtol=0)


def test_a_caption_longer_than_the_text_encoder_reads_is_cut(settings):
    model = load_scene_prior(settings).model
    assert torch.equal(model.embed("cat " * 250), model.embed("cat " * 100))
