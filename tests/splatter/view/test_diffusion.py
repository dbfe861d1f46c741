"""The gpu profile's model, as a small Stable Diffusion in the published layout."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from diffusers import UNet2DConditionModel

from mind2matter.errors import UnavailableError
from mind2matter.schemas.view import ViewCodes
from mind2matter.settings import Settings
from mind2matter.view_folder import CODES, VIEW
from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.priors.base import Subject, Views
from mind2matter_splatter.priors.weights import Placement
from mind2matter_splatter.view import diffusion, prior
from mind2matter_splatter.view.builder import ViewRoute
from mind2matter_splatter.view.diffusion import CodeDiffusion
from mind2matter_splatter.view.features import load_feature_network
from mind2matter_splatter.view.losses import Weights
from mind2matter_splatter.view.prior import CodePrior
from mind2matter_splatter.view.training import fit_denoiser
from tests.splatter.priors import small_models
from tests.splatter.priors.small_models import RESOLUTION, WEIGHTS, rewrite
from tests.splatter.priors.test_devices import pretend_gpu  # noqa: F401
from tests.splatter.view.drawings import ellipse

CPU = Placement(torch.device("cpu"))


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    unet = small_models.controlled_unet()[0]
    return str(small_models.publish_stable_diffusion(unet, tmp_path_factory.mktemp("base")))


@pytest.fixture(scope="module")
def tuned(base, vgg, tmp_path_factory):
    """The model after two steps, and its folder."""
    model, folder = CodeDiffusion.start(base), tmp_path_factory.mktemp("model")
    fit_denoiser(
        model,
        picture=lambda number: ellipse(),
        draw_codes=lambda count: (torch.randn(count, *CODES), [0] * count),
        segment=lambda image: (image[..., 2] < 0.5).long(),
        features=load_feature_network(Settings(feature_network=str(vgg))),
        region_weight=1,
        steps=2,
        progress=lambda done: None,
    )
    (folder / VIEW).mkdir()
    model.save(folder / VIEW)
    return model, folder


def test_fine_tuning_changes_the_lora_and_no_weight_of_stable_diffusion(tuned):
    weights = {k.replace(".base_layer", ""): v for k, v in tuned[0].unet.state_dict().items()}
    original = small_models.controlled_unet()[0].state_dict()
    torch.testing.assert_close({name: weights[name] for name in original}, original, rtol=0, atol=0)
    assert all(weight.any() for name, weight in weights.items() if "lora_B" in name)
    assert all("lora_" in name or name.startswith("project.") for name in tuned[0].trained)


def test_a_saved_lora_loads_frozen_and_draws_at_the_models_size(tuned, base):
    model, folder = tuned
    loaded = CodeDiffusion.load(folder, SimpleNamespace(base=base), CPU)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=1e-3, atol=1e-6)
    assert not loaded.training and not any(weight.requires_grad for weight in loaded.parameters())
    loaded.sampling = replace(loaded.sampling, steps=2)
    drawn = loaded.draw(torch.randn(1, *CODES), torch.Generator())
    assert drawn.shape == (1, RESOLUTION, RESOLUTION, 3) and drawn.isfinite().all()


def test_weights_for_another_base_are_refused(tuned):
    with pytest.raises(UnavailableError, match="does not fit the small model"):
        CodeDiffusion.load(tuned[1], SimpleNamespace(base=""), CPU)


@pytest.mark.parametrize("part", ["unet", "vae"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: rewrite(path, lambda old: {key: old[key] for key in sorted(old)[:-1]}),
        lambda path: rewrite(path, lambda old: old | {"adapter.weight": torch.ones(1)}),
        lambda path: path.write_bytes(path.read_bytes()[:-100]),
        lambda path: shutil.rmtree(path.parent),
    ],
    ids=["missing", "unexpected", "cut short", "absent"],
)
def test_a_damaged_base_is_refused_with_its_setting(base, tmp_path, part, damage):
    damage(shutil.copytree(base, tmp_path / "base") / part / WEIGHTS)
    with pytest.raises(UnavailableError, match="MIND2MATTER_VIEW_DIFFUSION "):
        CodeDiffusion.start(str(tmp_path / "base"))


def test_stable_diffusion_at_full_size_takes_the_codes(base, monkeypatch):
    def on_meta(network, model, subfolder, dtype):
        with torch.device("meta"):
            if network is UNet2DConditionModel:
                return network(sample_size=64, cross_attention_dim=768).requires_grad_(False)
        return small_models.averaging_vae().requires_grad_(False)

    monkeypatch.setattr(diffusion, "load_strictly", on_meta)
    model = CodeDiffusion.start(base).to("meta")
    frozen = sum(each.numel() for each in model.unet.parameters() if not each.requires_grad)
    assert (frozen, model.resolution) == (859_520_964, 512)
    noisy, codes = torch.empty(2, 4, 64, 64, device="meta"), torch.empty(2, *CODES)
    assert model.predict(noisy, 500, codes).shape == noisy.shape


@pytest.mark.parametrize("pretrained", [False, True])
def test_the_guide_returns_what_a_perfect_denoiser_knows(base, pretrained, monkeypatch):
    model = CodeDiffusion.start(base if pretrained else "").requires_grad_(False)
    truth = model.encode(ellipse()[None])

    def perfect(noisy, timestep, codes):
        share = model.signal_shares[timestep]
        noise = (noisy - share**0.5 * truth) / (1 - share) ** 0.5
        return noise if pretrained else truth.expand_as(noisy)

    monkeypatch.setattr(model, "predict", perfect)
    guide = CodePrior(model, torch.randn(CODES)).guide(Subject(""))
    views = Views(orbit(torch.zeros(1), 0, 2, 8), torch.ones(3), 0.5)
    clean = guide.denoise(torch.zeros_like(truth), views, torch.Generator())
    torch.testing.assert_close(clean, truth, atol=1e-3, rtol=0)


def test_no_tensor_of_a_job_is_on_the_wrong_device(tuned, base, vgg, pretend_gpu, monkeypatch):  # noqa: F811
    brief = replace(prior.SMALL_RECIPES["draft"], steps=3, sizes=(64,), splats=500)
    monkeypatch.setattr(prior, "object_recipe", lambda *_, **__: brief)
    settings = Settings(device="cuda", feature_network=str(vgg))
    card = SimpleNamespace(base=base, image_target=settings.image_target)
    model = CodeDiffusion.load(tuned[1], card, Placement.of(settings))
    model.sampling = replace(model.sampling, steps=1)
    route = ViewRoute(card, model, load_feature_network(settings), segment=None)
    view = ViewCodes(codes=torch.randn(CODES).tolist(), embedding=[0.05] * 384, version="")
    assert route.draw(view, seed=0).is_cuda and model.unet.dtype == torch.float16
    splats = route.lift(ellipse().to("cuda"), view, "ball", "draft", 0, Weights())
    assert splats.means.is_cuda and splats.colors.isfinite().all()
