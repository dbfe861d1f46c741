"""A residual block that narrows, convolves and widens again."""

from torch import Tensor, nn


class Bottleneck(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = width // 4
        last = nn.BatchNorm1d(width)
        nn.init.zeros_(last.weight)  # so that the block starts as the identity
        self.branch = nn.Sequential(
            *_unit(width, narrow, 1),
            *_unit(narrow, narrow, 3),
            nn.Conv1d(narrow, width, 1, bias=False),
            last,
        )

    def forward(self, tokens: Tensor) -> Tensor:
        """[batch, width, tokens], in and out."""
        return (tokens + self.branch(tokens)).relu()


def _unit(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    convolution = nn.Conv1d(inputs, outputs, kernel, padding="same", bias=False)
    return [convolution, nn.BatchNorm1d(outputs), nn.ReLU()]
