"""The residual MLP, on the whole of a whitened epoch."""

from torch import Tensor, nn

WIDTH = 128
DROPOUT = 0.5


class ResidualMlp(nn.Module):
    def __init__(self, features: int, embedding_size: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Flatten(), nn.Linear(features, WIDTH))
        self.branch = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, WIDTH), nn.Dropout(DROPOUT))
        self.out = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, embedding_size))

    def forward(self, eeg: Tensor) -> Tensor:
        """[batch, channels, samples] to [batch, embedding size]."""
        hidden = self.stem(eeg)
        return self.out(hidden + self.branch(hidden))
