"""The real classes at a small size, saved in the folder and key layouts that are published."""

import json
import re
import string

import torch
from diffusers import (
    AutoencoderKL,
    ControlNetModel,
    DDIMScheduler,
    PNDMScheduler,
    UNet2DConditionModel,
)
from safetensors.torch import load_file, save_file
from torch.nn.functional import avg_pool2d, pad
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

from mind2matter_splatter.priors.multiview_unet import build_unet

SIDE = 8  # of the latents
RESOLUTION = 8 * SIDE
TOKENS, TEXT_WIDTH = 32, 32
# Of the latents over pixels in -1..1. With so few, a shape must be loud to outlast heavy noise.
GAIN = 3.0
BETAS = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}
WEIGHTS = "diffusion_pytorch_model.safetensors"

MVDREAM_CONFIG = {
    "_class_name": "MultiViewUNetModel",
    "image_size": SIDE,
    "in_channels": 4,
    "out_channels": 4,
    "model_channels": 64,
    "channel_mult": [1, 1],
    "attention_resolutions": [2],
    "num_res_blocks": 1,
    "num_head_channels": 32,
    "transformer_depth": 1,
    "context_dim": TEXT_WIDTH,
    "camera_dim": 16,
}


def latents_of(images):
    """What `averaging_vae` makes of images [C, H, W, 3]: mean colours, and an empty channel."""
    means = avg_pool2d(images.permute(0, 3, 1, 2), images.shape[1] // SIDE)
    return pad(GAIN * (2 * means - 1), (0, 0, 0, 0, 0, 1))


@torch.no_grad()
def averaging_vae():
    """An encoder whose weights are set, not trained, to average each patch of 8 × 8 pixels.

    It carries each colour with both signs, as silu(x) - silu(-x) = x. Two large constant channels
    fix the variance that its last normalisation divides by.
    """
    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=[8] * 4,
        norm_num_groups=1,
    )
    for parameter in vae.parameters():
        parameter.zero_()
    encoder, large = vae.encoder, 100.0
    signed = torch.cat([torch.eye(3), -torch.eye(3)])
    encoder.conv_in.weight[:6, :, 1, 1] = signed
    encoder.conv_in.bias[6:] = torch.tensor([large, -large])
    for block in encoder.down_blocks[:-1]:
        block.downsamplers[0].conv.weight[:, :, :2, :2] = torch.eye(8)[..., None, None] / 4
    encoder.conv_norm_out.weight[:6] = large / 2
    encoder.conv_out.weight[:3, :6, 1, 1] = signed.T * GAIN / vae.config.scaling_factor
    vae.quant_conv.weight[:, :, 0, 0] = torch.eye(8)
    return vae


def text_model():
    """A tokenizer of single letters, and a text encoder that is the same on every call."""
    symbols = string.ascii_lowercase + string.digits + ",."
    words = [*symbols, *(f"{symbol}</w>" for symbol in symbols), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = CLIPTokenizer(vocab={word: i for i, word in enumerate(words)}, merges=[])
    config = CLIPTextConfig(
        vocab_size=len(words),
        hidden_size=TEXT_WIDTH,
        intermediate_size=TEXT_WIDTH,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=TOKENS,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return tokenizer, CLIPTextModel(config).requires_grad_(False)


def multiview_unet():
    torch.manual_seed(0)
    return build_unet(MVDREAM_CONFIG)


def controlled_unet():
    """A UNet for Stable Diffusion, and a ControlNet that fits it."""
    torch.manual_seed(0)
    unet = UNet2DConditionModel(
        sample_size=SIDE,
        block_out_channels=[32, 32],
        down_block_types=["DownBlock2D", "CrossAttnDownBlock2D"],
        up_block_types=["CrossAttnUpBlock2D", "UpBlock2D"],
        layers_per_block=1,
        attention_head_dim=1,
        norm_num_groups=4,
        cross_attention_dim=TEXT_WIDTH,
    )
    controlnet = ControlNetModel.from_unet(unet, conditioning_embedding_out_channels=(2, 4, 8, 16))
    # A new ControlNet's outputs start at zero, where no test could tell whether they are used.
    for module in controlnet.modules():
        if isinstance(module, torch.nn.Conv2d) and not module.weight.any():
            module.reset_parameters()
    return unet, controlnet


def rewrite(path, change):
    """Replace the tensors of a safetensors file with `change(tensors)`."""
    tensors = {key: tensor.clone() for key, tensor in load_file(path).items()}
    save_file(change(tensors), path, metadata={"format": "pt"})


def publish_mvdream(unet, folder, config=MVDREAM_CONFIG):
    _publish_parts(folder, DDIMScheduler(**BETAS))
    (folder / "unet").mkdir()
    (folder / "unet" / "config.json").write_text(json.dumps(config))
    save_file(ldm_weights(unet), folder / "unet" / WEIGHTS)
    return folder


def publish_stable_diffusion(unet, folder):
    _publish_parts(folder, PNDMScheduler(**BETAS))
    unet.save_pretrained(folder / "unet")
    # Stable Diffusion 1.5 was saved when the attention of the VAE had other names.
    names = {"to_q": "query", "to_k": "key", "to_v": "value", "to_out.0": "proj_attn"}
    rewrite(folder / "vae" / WEIGHTS, lambda old: {_renamed(key, names): old[key] for key in old})
    return folder


def publish_controlled(unet, controlnet, folder):
    publish_stable_diffusion(unet, folder / "stable_diffusion")
    controlnet.save_pretrained(folder / "controlnet")


def _publish_parts(folder, scheduler):
    scheduler.save_pretrained(folder / "scheduler")
    averaging_vae().save_pretrained(folder / "vae")
    tokenizer, text_encoder = text_model()
    (folder / "tokenizer").mkdir()
    (folder / "tokenizer" / "vocab.json").write_text(json.dumps(tokenizer.get_vocab()))
    (folder / "tokenizer" / "merges.txt").write_text("#version: 0.2\n")
    text_encoder.save_pretrained(folder / "text_encoder")
    rewrite(
        folder / "text_encoder" / "model.safetensors",
        lambda old: (
            {f"text_model.{key.removeprefix('text_model.')}": old[key] for key in old}
            | {"text_model.embeddings.position_ids": torch.arange(TOKENS)[None]}
        ),
    )


def ldm_weights(unet):
    """A UNet's weights in float16, under the names that latent diffusion's own code gives them."""
    names = {
        "time_embedding.linear_1": "time_embed.0",
        "time_embedding.linear_2": "time_embed.2",
        "class_embedding.linear_1": "camera_embed.0",
        "class_embedding.linear_2": "camera_embed.2",
        "conv_in": "input_blocks.0.0",
        "mid_block.resnets.0": "middle_block.0",
        "mid_block.attentions.0": "middle_block.1",
        "mid_block.resnets.1": "middle_block.2",
        "conv_norm_out": "out.0",
        "conv_out": "out.2",
    }
    per_level = unet.config.layers_per_block + 1
    for level, up in enumerate(unet.up_blocks):
        first, last = level * per_level, (level + 1) * per_level - 1
        for layer in range(per_level):
            for slot, kind in enumerate(["resnets", "attentions"]):
                own = f"blocks.{level}.{kind}.{layer}"
                names[f"down_{own}"] = f"input_blocks.{first + layer + 1}.{slot}"
                names[f"up_{own}"] = f"output_blocks.{first + layer}.{slot}"
        names[f"down_blocks.{level}.downsamplers.0.conv"] = f"input_blocks.{last + 1}.0.op"
        slot = 1 + hasattr(up, "attentions")
        names[f"up_blocks.{level}.upsamplers.0"] = f"output_blocks.{last}.{slot}"
    in_resnets = {
        "norm1": "in_layers.0",
        "conv1": "in_layers.2",
        "time_emb_proj": "emb_layers.1",
        "norm2": "out_layers.0",
        "conv2": "out_layers.3",
        "conv_shortcut": "skip_connection",
    }
    return {
        _renamed(key, names | in_resnets if "resnets" in key else names): tensor.half().contiguous()
        for key, tensor in unet.state_dict().items()
    }


def _renamed(key, names):
    for old, new in names.items():
        key = re.sub(rf"\b{re.escape(old)}\b", new, key)
    return key
