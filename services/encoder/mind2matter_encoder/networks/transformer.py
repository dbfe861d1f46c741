"""The Transformer, which relates every token to every other."""

import torch
from torch import Tensor, nn

LAYERS = 2
HEADS = 4


class Transformer(nn.Module):
    def __init__(self, tokens: int, width: int, dropout: float) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(tokens, width) * 0.02)
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(
                    width, HEADS, 2 * width, dropout, batch_first=True, norm_first=True
                )
                for _ in range(LAYERS)
            )
        )

    def forward(self, tokens: Tensor) -> Tensor:
        """[batch, width, tokens], in and out."""
        return self.layers(tokens.transpose(1, 2) + self.positions).transpose(1, 2)
