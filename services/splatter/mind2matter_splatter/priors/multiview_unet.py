"""MVDream's UNet on diffusers' own: the camera is a class label, and four views share attention."""

from collections.abc import Mapping
from typing import Any

import torch
from diffusers import UNet2DConditionModel
from diffusers.loaders.single_file_utils import convert_ldm_unet_checkpoint
from diffusers.models.attention_processor import Attention, AttnProcessor2_0
from safetensors.torch import load_file
from torch import Tensor
from transformers.utils import cached_file

VIEWS = 4


class AcrossViews:
    """Fused self-attention over the tokens of each group of adjacent views."""

    def __init__(self) -> None:
        self.attend = AttnProcessor2_0()

    def __call__(self, attn: Attention, hidden_states: Tensor, **_: None) -> Tensor:
        batch, tokens, width = hidden_states.shape
        groups = hidden_states.reshape(batch // VIEWS, VIEWS * tokens, width)
        return self.attend(attn, groups).reshape(batch, tokens, width)


def build_unet(config: Mapping[str, Any]) -> UNet2DConditionModel:
    """The network that a published configuration describes, in the terms of latent diffusion."""
    if "camera_dim" not in config:
        raise ValueError("its UNet takes no camera, so it is not MVDream")
    widths = [config["model_channels"] * factor for factor in config["channel_mult"]]
    kinds = [
        "CrossAttn" if 2**level in config["attention_resolutions"] else ""
        for level in range(len(widths))
    ]
    unet = UNet2DConditionModel(
        sample_size=config["image_size"],
        block_out_channels=widths,
        down_block_types=[f"{kind}DownBlock2D" for kind in kinds],
        up_block_types=[f"{kind}UpBlock2D" for kind in reversed(kinds)],
        layers_per_block=config["num_res_blocks"],
        # Despite its name, this is the number of heads.
        attention_head_dim=[width // config["num_head_channels"] for width in widths],
        cross_attention_dim=config["context_dim"],
        use_linear_projection=True,
        class_embed_type="projection",
        projection_class_embeddings_input_dim=config["camera_dim"],
    )
    for name, module in unet.named_modules():
        if name.endswith(".attn1"):
            module.set_processor(AcrossViews())
    return unet


def load_unet(model: str, dtype: torch.dtype) -> UNet2DConditionModel:
    """Reads weights and configuration only: the code published beside them is never run."""
    with torch.device("meta"):
        unet = build_unet(UNet2DConditionModel.load_config(model, subfolder="unet"))
    published = load_file(cached_file(model, "unet/diffusion_pytorch_model.safetensors"))
    weights = convert_ldm_unet_checkpoint(
        {
            f"model.diffusion_model.{key.replace('camera_embed.', 'label_emb.0.')}": tensor.to(
                dtype
            )
            for key, tensor in published.items()
        },
        unet.config,
    )
    unet.load_state_dict(weights, strict=True, assign=True)
    if unused := len(published) - len(weights):  # the conversion drops what it does not know
        raise ValueError(f"its UNet has {unused} unexpected weights")
    return unet.requires_grad_(False).eval()
