"""Spatial convolution: four kernels, spanning all, a half, a quarter and an eighth of the cap."""

import torch
from torch import Tensor, nn

PARTS = (1, 2, 4, 8)


class SpatialConvolution(nn.Module):
    """Depthwise along the electrodes, then pointwise. Each place of each kernel is one token."""

    def __init__(self, electrodes: int, features: int, width: int) -> None:
        super().__init__()
        heights = [-(-electrodes // parts) for parts in PARTS]
        self.tokens = sum(-(-electrodes // height) for height in heights)
        self.kernels = nn.ParameterList(
            torch.randn(height, features) / height**0.5 * 0.1 for height in heights
        )
        self.mix = nn.Sequential(
            nn.Conv1d(features, width, 1, bias=False), nn.BatchNorm1d(width), nn.ReLU()
        )

    def forward(self, nodes: Tensor) -> Tensor:
        """[batch, electrodes, features] to [batch, width, tokens]."""
        tokens = []
        for kernel in self.kernels:
            lacking = -nodes.shape[1] % len(kernel)
            padded = nn.functional.pad(nodes, (0, 0, 0, lacking)) if lacking else nodes
            tokens.append((padded.unflatten(1, (-1, len(kernel))) * kernel).sum(2))
        return self.mix(torch.cat(tokens, 1).transpose(1, 2))
