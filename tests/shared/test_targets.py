import json
import string

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import CLIPConfig, CLIPModel

from mind2matter.errors import UnavailableError
from mind2matter.settings import Settings
from mind2matter.targets import embed_images, embed_texts

MEAN, STD = [0.481, 0.458, 0.408], [0.269, 0.261, 0.276]
PIECES = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
PIECES += ["<|startoftext|>", "<|endoftext|>"]


def save_clip(folder, without=None):
    """A small CLIP in the files of openai/clip-vit-base-patch32, which predate safetensors."""
    torch.manual_seed(0)
    tower = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}
    tower |= {"num_attention_heads": 2}
    config = CLIPConfig(
        text_config=tower | {"vocab_size": len(PIECES), "bos_token_id": 0, "eos_token_id": 2},
        vision_config=tower | {"image_size": 32, "patch_size": 16},
        projection_dim=12,
    )
    clip = CLIPModel(config).eval()
    weights = clip.state_dict() | {"text_model.embeddings.position_ids": torch.arange(77)[None]}
    torch.save({k: v for k, v in weights.items() if k != without}, folder / "pytorch_model.bin")
    config.save_pretrained(folder)
    preprocessor = {"feature_extractor_type": "CLIPFeatureExtractor", "size": 32, "crop_size": 32}
    for name, content in {
        "preprocessor_config": preprocessor | {"image_mean": MEAN, "image_std": STD, "resample": 3},
        "vocab": {piece: index for index, piece in enumerate(PIECES)},
        "tokenizer_config": {"pad_token": "<|endoftext|>"},
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    return clip


def test_clip_gives_the_embeddings_that_it_compares_images_and_texts_by(tmp_path):
    clip = save_clip(tmp_path)
    pixels = (torch.tensor([1.0, 0, 0]) - torch.tensor(MEAN)) / torch.tensor(STD)
    tokens = [PIECES.index(p) for p in ("<|startoftext|>", "c", "a", "t</w>", "<|endoftext|>")]
    with torch.no_grad():
        expected = clip(torch.tensor([tokens]), pixels.view(1, 3, 1, 1).expand(1, 3, 32, 32))
    texts = embed_texts(str(tmp_path), ["Cat", "far longer than its context " * 20])
    images = embed_images(str(tmp_path), [Image.new("RGB", (80, 50), "red")])
    np.testing.assert_allclose(texts[:1], expected.text_embeds, atol=1e-5)
    np.testing.assert_allclose(images, expected.image_embeds, atol=1e-5)


def test_a_checkpoint_that_lacks_a_weight_is_refused(tmp_path):
    save_clip(tmp_path, without="visual_projection.weight")
    with pytest.raises(UnavailableError, match=r"visual_projection.*MIND2MATTER_IMAGE_TARGET"):
        embed_images(str(tmp_path), [Image.new("RGB", (32, 32))])


def test_like_texts_lie_close_whatever_shares_their_batch():
    model = Settings().text_target
    car, automobile, banana = embed_texts(model, ["car", "an automobile", "a very ripe banana"])
    assert car @ automobile > car @ banana + 0.3
    np.testing.assert_allclose(embed_texts(model, ["car"])[0], car, atol=1e-5)
    assert np.linalg.norm(car) == pytest.approx(1)


def test_a_transparent_image_is_seen_on_white():
    images = [Image.new("RGBA", (64, 64), colour) for colour in ((255, 0, 0, 0), "white", "red")]
    clear, white, red = embed_images(Settings().image_target, images)
    assert clear @ white == pytest.approx(1, abs=1e-5)
    assert clear @ red < 0.95


def test_a_model_without_its_tokenizers_files_is_refused(tmp_path):
    save_clip(tmp_path)
    for name in "vocab.json", "merges.txt", "tokenizer_config.json":
        (tmp_path / name).unlink()
    with pytest.raises(UnavailableError, match="tokenizer's files are missing"):
        embed_texts(str(tmp_path), ["cat"])
