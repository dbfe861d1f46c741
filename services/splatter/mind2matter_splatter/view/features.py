"""Frozen image networks, differentiable by their input. Images are [C, H, W, 3] in 0..1."""

from functools import cache
from pathlib import Path
from typing import Any, Protocol

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import interpolate, normalize
from transformers import AutoModel

from mind2matter.errors import UnavailableError
from mind2matter.hub import load_cached, load_network
from mind2matter.settings import Settings
from mind2matter.targets import IMAGE_SETTING

SETTING = "MIND2MATTER_FEATURE_NETWORK"
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # means, standard deviations
CLIP = (0.481, 0.458, 0.408), (0.269, 0.261, 0.276)
DINO_SIDE = 112  # px: a quarter of the cost of its usual 224
VGG_SIDE = 224


class FeatureNetwork(Protocol):
    def levels(self, images: Tensor) -> list[Tensor]:
        """Maps [C, features, h, w] of colour and texture, from the shallowest to the deepest."""

    def meaning(self, images: Tensor, zoom: int = 1) -> Tensor:
        """The last map, which tells the parts of a picture apart; `zoom` times as fine."""


def load_feature_network(settings: Settings) -> FeatureNetwork:
    """DINOv2 in transformers' layout, or VGG in timm's, which is torchvision's."""
    model = settings.feature_network
    if "vgg" in Path(model).name.lower():
        return VGG(load_file(load_cached(_weights_file, model, SETTING))).to(settings.device)
    network = _transformer(model, SETTING, settings.device)
    if (kind := network.config.model_type) != "dinov2":
        raise UnavailableError(
            "model_unavailable", f"{model!r} is a {kind}; set {SETTING} to a DINOv2 or a VGG."
        )
    return Dino(network)


def embed(images: Tensor, model: str) -> Tensor:
    """In the space of the image target `model`, and of unit length."""
    network = _transformer(model, IMAGE_SETTING, str(images.device))
    if network.config.model_type == "clip":
        pixels = as_input(images, network.config.vision_config.image_size, CLIP)
        return normalize(network.get_image_features(pixels).pooler_output)
    side = DINO_SIDE if network.config.model_type == "dinov2" else network.config.image_size
    return normalize(network(as_input(images, side)).last_hidden_state[:, 0])


def resized(images: Tensor, side: int) -> Tensor:
    """[C, 3, side, side]."""
    return interpolate(images.permute(0, 3, 1, 2), side, mode="bilinear", antialias=True)


def as_input(images: Tensor, side: int, statistics: tuple = IMAGENET) -> Tensor:
    mean, spread = images.new_tensor(statistics)[..., None, None]
    return (resized(images, side) - mean) / spread


class Dino:
    def __init__(self, network: Any) -> None:
        self.network = network

    def levels(self, images: Tensor) -> list[Tensor]:
        states = [self.network.embeddings(as_input(images, DINO_SIDE))]
        for block in self.network.encoder.layer[:2]:
            states.append(block(states[-1]))
        return [_grid(tokens) for tokens in states]

    def meaning(self, images: Tensor, zoom: int = 1) -> Tensor:
        return _grid(self.network(as_input(images, zoom * DINO_SIDE)).last_hidden_state)


class VGG(nn.Module):
    """VGG-11 to 19 without batch norm. The names of its weights tell which."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        own = {name: tensor for name, tensor in weights.items() if name.startswith("features.")}
        kernels = {int(name.split(".")[1]): each for name, each in own.items() if each.ndim == 4}
        if not kernels or len(own) != 2 * len(kernels):
            raise UnavailableError(
                "model_unavailable",
                f"These are not the weights of a plain VGG; set {SETTING} to timm/vgg19.tv_in1k.",
            )
        self.features = nn.Sequential()
        for place, kernel in sorted(kernels.items()):
            if place > len(self.features):
                self.features.append(nn.MaxPool2d(2))
            self.features.extend([nn.Conv2d(kernel.shape[1], len(kernel), 3, padding=1), nn.ReLU()])
        self.load_state_dict(own)
        self.requires_grad_(False)

    def levels(self, images: Tensor) -> list[Tensor]:
        """The first activation at each of the first four scales, as Gatys et al. take them."""
        state, firsts = as_input(images, VGG_SIDE), dict[int, Tensor]()
        for layer in self.features:
            state = layer(state)
            if isinstance(layer, nn.ReLU):
                firsts.setdefault(state.shape[-1], state)
            if len(firsts) == 4:
                break
        return list(firsts.values())

    def meaning(self, images: Tensor, zoom: int = 1) -> Tensor:
        return self.features(as_input(images, zoom * VGG_SIDE))


def _grid(tokens: Tensor) -> Tensor:
    side = round((tokens.shape[1] - 1) ** 0.5)
    return tokens[:, 1:].mT.unflatten(2, (side, side))


@cache
def _transformer(model: str, setting: str, device: str) -> Any:
    return load_network(AutoModel, model, setting, dtype=torch.float32).to(device)


def _weights_file(model: str, **options: Any) -> str:
    local = Path(model, "model.safetensors")
    return str(local) if local.is_file() else hf_hub_download(model, local.name, **options)
