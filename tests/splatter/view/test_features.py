import pytest
import torch
from transformers import CLIPConfig, CLIPModel

from mind2matter.errors import UnavailableError
from mind2matter.settings import Settings
from mind2matter_splatter.view.features import VGG, embed, load_feature_network
from tests.splatter.view.drawings import ellipse


def test_vgg_gives_four_scales_and_a_deep_map(vgg):
    network, images = load_feature_network(Settings(feature_network=str(vgg))), ellipse()[None]
    assert [level.shape[-1] for level in network.levels(images)] == [224, 112, 56, 28]
    assert network.meaning(images).shape == (1, 4, 14, 14)


@pytest.mark.eval_extra
def test_vgg_equals_torchvisions_at_full_size():
    import torchvision

    theirs = torchvision.models.vgg19()
    pixels = torch.randn(1, 3, 32, 32)
    torch.testing.assert_close(
        VGG(theirs.state_dict()).features(pixels), theirs.features[:-1](pixels)
    )


def test_a_vgg_with_batch_norm_is_refused():
    weights = {"0.weight": torch.ones(4, 3, 3, 3), "0.bias": torch.ones(4), "1.bias": torch.ones(4)}
    with pytest.raises(UnavailableError, match="MIND2MATTER_FEATURE_NETWORK"):
        VGG({f"features.{name}": tensor for name, tensor in weights.items()})


def test_clip_embeds_a_render_with_a_gradient_and_is_no_feature_network(tmp_path):
    small = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    vision = small | {"image_size": 32, "patch_size": 16, "num_attention_heads": 1}
    config = CLIPConfig(text_config=small, vision_config=vision, projection_dim=6)
    CLIPModel(config).save_pretrained(tmp_path)
    images = ellipse()[None].requires_grad_()
    embedding = embed(images, str(tmp_path))
    assert embedding.shape == (1, 6) and embedding.norm().item() == pytest.approx(1)
    assert torch.autograd.grad(embedding[0, 0], images)[0].any()
    with pytest.raises(UnavailableError, match="is a clip"):
        load_feature_network(Settings(feature_network=str(tmp_path)))
