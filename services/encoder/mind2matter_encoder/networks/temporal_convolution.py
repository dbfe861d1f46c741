"""Multi-scale temporal convolution: each electrode's time course becomes one vector."""

import torch
from torch import Tensor, nn

DILATIONS = (1, 2, 4, 8, 16)
KERNEL = 33
STRIDE = 2
FILTERS = 4  # for each dilation
STEPS = 16  # of time, kept by pooling whatever the rate and window


class TemporalConvolution(nn.Module):
    """Five dilated convolutions side by side, shared by all electrodes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scales = nn.ModuleList(
            nn.Conv2d(
                1, FILTERS, (1, KERNEL), (1, STRIDE), (0, d * (KERNEL // 2)), (1, d), bias=False
            )
            for d in DILATIONS
        )
        self.norm = nn.BatchNorm2d(FILTERS * len(DILATIONS))
        self.summary = nn.Linear(FILTERS * len(DILATIONS) * STEPS, width)

    def forward(self, eeg: Tensor) -> Tensor:
        """[batch, electrodes, samples] to [batch, electrodes, width]."""
        maps = self.norm(torch.cat([scale(eeg[:, None]) for scale in self.scales], 1)).relu()
        pooled = nn.functional.adaptive_avg_pool2d(maps, (eeg.shape[1], STEPS))
        return self.summary(pooled.transpose(1, 2).flatten(2))
