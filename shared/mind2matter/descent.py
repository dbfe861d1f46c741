"""Gradient descent for a fixed number of steps, which all three networks of the view route use."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from mind2matter.errors import Mind2MatterError

WARM_UP, COOL_DOWN = 0.04, 0.5  # shares of the steps


def descend(
    network: nn.Module,
    loss: Callable[[int], Tensor],  # of a fresh batch, given the step's number
    steps: int,
    rate: float,
    progress: Callable[[float], None],
    weight_decay: float = 0.0,
) -> None:
    """Train those of the network's weights that are not frozen, and leave it in eval mode."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.95), weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / steps / WARM_UP, 1, (1 - n / steps) / COOL_DOWN)
    )
    network.train()
    for step in range(steps):
        progress(step / steps)
        loss(step).backward()
        if not nn.utils.clip_grad_norm_(weights, 1.0).isfinite():
            raise Mind2MatterError(
                "training_diverged",
                f"The gradient of the {type(network).__name__} is not finite at step {step + 1}, "
                "so the view route was not written. Try another --seed.",
            )
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    network.eval()
