import pytest
import torch
from safetensors.torch import save_file

from mind2matter.settings import Settings
from mind2matter_splatter.view.features import load_feature_network
from mind2matter_splatter.view.regions import load_segmenter

# Where torchvision's VGG-19 has its convolutions, which timm's checkpoint keeps.
VGG19 = (0, 2, 5, 7, 10, 12, 14, 16, 19, 21, 23, 25, 28, 30, 32, 34)


@pytest.fixture(scope="session")
def features():
    return load_feature_network(Settings())


@pytest.fixture(scope="session")
def segment(features):
    return load_segmenter(Settings(), features)


@pytest.fixture(scope="session")
def vgg(tmp_path_factory):
    """A narrow VGG-19 in the published layout."""
    torch.manual_seed(0)
    weights = {"head.fc.weight": torch.ones(2, 2)}
    for place in VGG19:
        weights[f"features.{place}.weight"] = torch.randn(4, 4 if place else 3, 3, 3) / 4
        weights[f"features.{place}.bias"] = torch.full((4,), 0.1)
    folder = tmp_path_factory.mktemp("vgg19")
    save_file(weights, folder / "model.safetensors")
    return folder
