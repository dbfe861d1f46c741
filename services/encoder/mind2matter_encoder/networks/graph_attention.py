"""Graph attention over neighbouring electrodes: GATv2 (Brody et al. 2021), appendix A."""

import torch
from torch import Tensor, nn

HEADS = 4
HEAD_WIDTH = 128
SLOPE = 0.2


class GraphAttention(nn.Module):
    neighbours: Tensor  # [electrodes, degree], each electrode's own index first

    def __init__(self, width: int, neighbours: Tensor) -> None:
        super().__init__()
        self.register_buffer("neighbours", neighbours)
        self.target = nn.Linear(width, HEADS * HEAD_WIDTH)
        self.source = nn.Linear(width, HEADS * HEAD_WIDTH)
        self.attention = nn.Parameter(torch.randn(HEADS, HEAD_WIDTH) / HEAD_WIDTH**0.5)

    def forward(self, nodes: Tensor) -> Tensor:
        """[batch, electrodes, width] to [batch, electrodes, HEADS × HEAD_WIDTH]."""
        targets, sources = (
            linear(nodes).unflatten(-1, (HEADS, HEAD_WIDTH)).permute(2, 1, 0, 3).contiguous()
            for linear in (self.target, self.source)
        )  # [heads, electrodes, batch, HEAD_WIDTH]
        weights = self.coefficients(targets, sources).permute(0, 2, 1, 3)
        # A dense matrix of weights costs less than gathering each neighbour's features again.
        dense = weights.new_zeros(*weights.shape[:3], nodes.shape[1])
        dense = dense.scatter(-1, self.neighbours.expand_as(weights), weights)
        return (dense @ sources.transpose(1, 2)).permute(1, 2, 0, 3).flatten(2)

    def coefficients(self, targets: Tensor, sources: Tensor) -> Tensor:
        """Equation 13: [heads, electrodes, batch, degree], summing to 1 over the neighbours."""
        scores = [
            nn.functional.leaky_relu(targets + sources.index_select(1, other), SLOPE).flatten(1, 2)
            @ self.attention[..., None]
            for other in self.neighbours.T
        ]
        return torch.cat(scores, -1).unflatten(1, targets.shape[1:3]).softmax(-1)
