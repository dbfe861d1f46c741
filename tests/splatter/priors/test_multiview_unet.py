import torch
from safetensors.torch import load_file

from benchmarks.diffusion import MVDREAM_CONFIG
from mind2matter_splatter.priors.multiview_unet import AcrossViews, build_unet, load_unet
from tests.splatter.priors import small_models
from tests.splatter.priors.small_models import SIDE, TEXT_WIDTH, TOKENS, WEIGHTS


def test_the_full_size_unet_has_the_published_parameters():
    with torch.device("meta"):
        unet = build_unet(MVDREAM_CONFIG)
    assert unet.num_parameters() == 867_572_164
    assert len(unet.state_dict()) == 690
    assert sum(isinstance(each, AcrossViews) for each in unet.attn_processors.values()) == 16


def test_every_weight_of_the_published_layout_reaches_its_place(tmp_path):
    # As deep as the real one, since the key names depend on the depth.
    config = MVDREAM_CONFIG | {
        "model_channels": 32,
        "channel_mult": [1, 1, 2, 2],
        "num_head_channels": 16,
        "context_dim": 8,
    }
    original = build_unet(config)
    for parameter in original.parameters():
        torch.nn.init.normal_(parameter)
    folder = small_models.publish_mvdream(original, tmp_path, config)

    published = load_file(folder / "unet" / WEIGHTS)
    assert {
        "camera_embed.2.bias",
        "input_blocks.9.0.op.weight",
        "input_blocks.11.0.emb_layers.1.weight",
        "middle_block.1.transformer_blocks.0.attn1.to_q.weight",
        "output_blocks.2.1.conv.weight",
        "output_blocks.5.2.conv.weight",
        "output_blocks.11.0.skip_connection.bias",
    } <= published.keys()
    loaded = load_unet(str(folder), torch.float16)
    torch.testing.assert_close(loaded.state_dict(), original.half().state_dict(), rtol=0, atol=0)


def test_one_views_input_changes_the_other_three_of_its_group_and_no_other(published):
    unet = load_unet(str(published / "mvdream"), torch.float32)
    torch.manual_seed(0)
    latents, cameras = torch.randn(12, 4, SIDE, SIDE), torch.randn(12, 16)
    texts = torch.randn(12, TOKENS, TEXT_WIDTH)
    before = unet(latents, 500, texts, class_labels=cameras).sample
    latents[5] = torch.randn(4, SIDE, SIDE)
    after = unet(latents, 500, texts, class_labels=cameras).sample

    change = (after - before).abs().amax((1, 2, 3))
    assert (change[4:8] > 1e-4).all()
    assert not change[:4].any() and not change[8:].any()
