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
        self.heads = nn.ModuleList(Head(width) for _ in range(HEADS))

    def forward(self, nodes: Tensor) -> Tensor:
        """[batch, electrodes, width] to [batch, electrodes, HEADS × HEAD_WIDTH]."""
        nodes = nodes.transpose(0, 1).contiguous()  # so that a neighbour is one run of memory
        return torch.cat([head(nodes, self.neighbours) for head in self.heads], -1)


class Head(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.target = nn.Linear(width, HEAD_WIDTH)
        self.source = nn.Linear(width, HEAD_WIDTH)
        self.attention = nn.Parameter(torch.randn(HEAD_WIDTH) / HEAD_WIDTH**0.5)

    def forward(self, nodes: Tensor, neighbours: Tensor) -> Tensor:
        """[electrodes, batch, width] to [batch, electrodes, HEAD_WIDTH]."""
        sources = self.source(nodes)
        weights = self.coefficients(self.target(nodes), sources, neighbours).transpose(0, 1)
        # A dense matrix of weights costs less than gathering each neighbour's features again.
        dense = weights.new_zeros(*weights.shape[:2], len(nodes))
        return dense.scatter(-1, neighbours.expand_as(weights), weights) @ sources.transpose(0, 1)

    def coefficients(self, targets: Tensor, sources: Tensor, neighbours: Tensor) -> Tensor:
        """Equation 13: [electrodes, batch, degree], summing to 1 over the neighbours."""
        pairs = (sources.index_select(0, other).add_(targets) for other in neighbours.T)
        scores = [nn.functional.leaky_relu_(pair, SLOPE) @ self.attention for pair in pairs]
        return torch.stack(scores).softmax(0).permute(1, 2, 0)
