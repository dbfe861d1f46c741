import json
import shutil
import subprocess
import sys

import huggingface_hub
import pytest
import torch

from mind2matter.errors import UnavailableError
from mind2matter.settings import Settings
from mind2matter_splatter.priors import load_object_prior, load_scene_prior
from mind2matter_splatter.priors.weights import Placement, loading
from tests.splatter.priors import small_models
from tests.splatter.priors.small_models import WEIGHTS, rewrite

FILES = [
    f"mvdream/unet/{WEIGHTS}",
    f"mvdream/vae/{WEIGHTS}",
    "mvdream/text_encoder/model.safetensors",
    f"stable_diffusion/unet/{WEIGHTS}",
    f"controlnet/{WEIGHTS}",
]


def refusal(settings):
    with pytest.raises(UnavailableError) as raised:
        load_object_prior(settings)
        load_scene_prior(settings)
    return raised.value.message


def variable(file):
    return f"MIND2MATTER_{file.split('/')[0].upper()} "


def configure(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_stable_diffusion_and_controlnet_load_every_weight(settings):
    prior = load_scene_prior(settings)
    unet, controlnet = small_models.controlled_unet()
    for loaded, saved in [
        (prior.model.unet, unet),
        (prior.controlnet, controlnet),
        (prior.model.vae.encoder, small_models.averaging_vae().encoder),
        (prior.model.text_encoder, small_models.text_model()[1]),
    ]:
        torch.testing.assert_close(loaded.state_dict(), saved.state_dict(), rtol=0, atol=0)
        assert not loaded.training
        assert not any(parameter.requires_grad for parameter in loaded.parameters())


def test_the_default_hub_ids_load_from_the_cache(models, tmp_path, monkeypatch):
    settings, commit = Settings(object_prior="mvdream", scene_prior="controlnet"), "0" * 40
    for folder in models.iterdir():
        cached = tmp_path / "hub" / f"models--{getattr(settings, folder.name).replace('/', '--')}"
        shutil.copytree(folder, cached / "snapshots" / commit)
        (cached / "refs").mkdir()
        (cached / "refs" / "main").write_text(commit)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    for load in (load_object_prior, load_scene_prior):
        assert load(settings).model.resolution == small_models.RESOLUTION


def test_a_prompt_is_padded_with_the_models_own_token(settings, models):
    # Stable Diffusion 2, and so MVDream, pads with the first word of its vocabulary, not the last.
    (models / "mvdream/tokenizer/special_tokens_map.json").write_text('{"pad_token": "a"}')
    model, read = load_object_prior(settings).model, []
    model.text_encoder.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0][0]))
    model.embed("dog")
    assert read[0][4] == model.tokenizer.eos_token_id and not read[0][5:].any()


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda old: {key: old[key] for key in sorted(old)[:-1]}, "missing"),
        (lambda old: old | {"adapter.weight": torch.ones(1)}, "unexpected"),
    ],
    ids=["missing", "unexpected"],
)
def test_weights_that_do_not_fit_exactly_are_refused(settings, models, file, change, cause):
    rewrite(models / file, change)
    message = refusal(settings)
    assert f"{cause} " in message.lower() and variable(file) in message


@pytest.mark.parametrize("file", FILES)
def test_a_download_that_was_cut_short_is_refused(settings, models, file):
    (models / file).write_bytes((models / file).read_bytes()[:-100])
    assert variable(file) in refusal(settings)


@pytest.mark.parametrize("part", ["mvdream", "mvdream/tokenizer", "stable_diffusion", "controlnet"])
def test_an_absent_folder_is_refused(settings, models, part):
    shutil.rmtree(models / part)
    assert variable(part) in refusal(settings)


def test_a_tokenizer_without_its_vocabulary_is_refused(settings, models):
    (models / "mvdream/tokenizer/vocab.json").unlink()
    (models / "mvdream/tokenizer/merges.txt").unlink()
    assert "tokenizer" in refusal(settings).split("(", 1)[1]


def test_pickled_weights_are_not_read(settings, models):
    shutil.rmtree(models / "controlnet")
    small_models.controlled_unet()[1].save_pretrained(settings.controlnet, safe_serialization=False)
    assert "safetensors" in refusal(settings)


def test_another_model_in_the_place_of_mvdream_is_refused(settings):
    settings.mvdream = settings.stable_diffusion
    assert "not MVDream" in refusal(settings)


def test_a_model_that_does_not_predict_the_noise_is_refused(settings, models):
    configure(models / "mvdream/scheduler/scheduler_config.json", prediction_type="v_prediction")
    assert "'v_prediction'" in refusal(settings)


def test_a_controlnet_made_for_another_model_is_refused(settings):
    controlnet = small_models.controlled_unet()[1]
    other = type(controlnet).from_config(controlnet.config, cross_attention_dim=48)
    other.save_pretrained(settings.controlnet)
    assert "cross_attention_dim is 48" in refusal(settings)


def test_a_card_that_is_not_there_is_refused_before_any_download(settings):
    settings.device, settings.mvdream = "cuda:99", "never/fetched"
    assert "MIND2MATTER_DEVICE is 'cuda:99'" in refusal(settings)


def test_a_full_card_is_not_blamed_on_the_model():
    with pytest.raises(UnavailableError, match="no room"), loading("mvdream", "some/model"):
        raise torch.OutOfMemoryError


def test_half_precision_is_for_cuda_only_and_can_be_turned_off(settings, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (8, 9))
    assert Placement.of(settings).denoiser == torch.float32
    settings.device = "cuda"
    assert Placement.of(settings) == Placement(torch.device("cuda"), torch.float16, torch.bfloat16)
    settings.half_precision = False
    assert Placement.of(settings) == Placement(torch.device("cuda"), torch.float32, torch.float32)


def test_a_card_without_bfloat16_encodes_in_float32(settings, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (7, 5))
    settings.device = "cuda"
    assert Placement.of(settings) == Placement(torch.device("cuda"), torch.float16, torch.float32)


def test_the_cpu_profile_does_not_import_diffusers():
    program = """
import sys
from mind2matter.settings import Settings
from mind2matter_splatter.scene import load_object_prior, load_scene_prior

load_object_prior(Settings(profile="cpu")), load_scene_prior(Settings(profile="cpu"))
print("diffusers" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
