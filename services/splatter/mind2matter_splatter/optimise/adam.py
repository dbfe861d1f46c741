"""Adam on one table of parameters, with a learning rate for each column."""

import torch
from torch import Tensor

BETAS = (0.8, 0.99)
EPSILON = 1e-12  # one splat's share of an image's mean loss is tiny


class Adam:
    """Unlike torch's, it lets rows come and go with their moments."""

    def __init__(self, table: Tensor, rates: Tensor) -> None:
        self.table = table.detach().requires_grad_()  # [rows, columns]
        self.rates = rates.to(table)  # [columns]
        self.momentum = torch.zeros_like(table)
        self.variance = torch.zeros_like(table)
        self.steps = 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradient at `rate` times the learning rates, and clear it."""
        gradient, self.table.grad = self.table.grad, None
        assert gradient is not None
        self.steps += 1
        self.momentum.lerp_(gradient, 1 - BETAS[0])
        self.variance.lerp_(gradient.square_(), 1 - BETAS[1])
        unbias = (1 - BETAS[1] ** self.steps) ** 0.5 / (1 - BETAS[0] ** self.steps)
        spread = torch.sqrt(self.variance, out=gradient).add_(EPSILON).div_(self.rates)
        self.table.addcdiv_(self.momentum, spread, value=-rate * unbias)

    def replace(self, table: Tensor, parents: Tensor) -> None:
        """Go on with other rows, each inheriting the moments of its row in `parents`."""
        self.table = table.detach().requires_grad_()
        self.momentum = self.momentum[parents]
        self.variance = self.variance[parents]

    def state(self) -> tuple[Tensor, int]:
        """A copy, on the CPU, of the table and its moments [3, rows, columns], and the steps."""
        return torch.stack([self.table.detach(), self.momentum, self.variance]).cpu(), self.steps

    def restore(self, tensors: Tensor, steps: int) -> None:
        table, self.momentum, self.variance = (tensor.to(self.table).clone() for tensor in tensors)
        self.table, self.steps = table.requires_grad_(), steps
