import pytest
import torch
from transformers import SamConfig, SamModel

from mind2matter.settings import Settings
from mind2matter_splatter.view.pictures import not_white
from mind2matter_splatter.view.regions import Regions, load_segmenter, region_loss
from tests.splatter.view.drawings import ellipse, overlap


def test_the_region_loss_prefers_the_object_in_its_place_and_has_a_gradient(features, segment):
    regions = Regions.of(ellipse(centre=(0.35, 0.3)), segment, features)
    torch.testing.assert_close(regions.shares.sum(0), torch.ones(8, 8))
    moved = ellipse(centre=(0.65, 0.7)).requires_grad_()
    loss = region_loss(moved, regions, features)
    assert region_loss(ellipse(centre=(0.35, 0.3)), regions, features) < loss / 2
    assert torch.autograd.grad(loss, moved)[0].abs().sum() > 0


def test_a_small_sam_numbers_its_regions_without_gaps(tmp_path):
    vision = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "mlp_dim": 16}
    vision |= {"output_channels": 32, "num_pos_feats": 16, "image_size": 64, "window_size": 2}
    config = SamConfig(
        vision_config=vision,
        prompt_encoder_config={"hidden_size": 32, "image_size": 64},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 16, "num_attention_heads": 1},
    )
    SamModel(config).save_pretrained(tmp_path)
    numbers = load_segmenter(Settings(segmenter=str(tmp_path)), None)(ellipse())
    assert numbers.shape == (16, 16)
    assert numbers.unique().tolist() == list(range(numbers.max() + 1))


@pytest.mark.slow
def test_the_real_sam_finds_the_object():
    numbers = load_segmenter(Settings(profile="gpu", device="cpu"), None)(ellipse(side=512))
    truth = not_white(ellipse(side=len(numbers)))
    assert max(overlap(numbers == number, truth) for number in numbers.unique()) > 0.9
