"""Splats as a table under Adam."""

import math

import torch
from torch import Tensor

from mind2matter_splatter.optimise.adam import Adam
from mind2matter_splatter.priors.base import Recipe
from mind2matter_splatter.splats import Splats

WIDTHS = (3, 4, 3, 1, 3)  # the columns of each field of `Splats`


def _table(splats: Splats) -> Tensor:
    return torch.column_stack(list(splats.tensors())).detach()


def _splats(table: Tensor) -> Splats:
    means, quats, log_scales, logits, colors = table.split(WIDTHS, dim=1)
    return Splats(means, quats, log_scales, logits.squeeze(1), colors)


class TrainableSplats:
    def __init__(self, splats: Splats, recipe: Recipe) -> None:
        self.recipe = recipe
        self.adam = Adam(
            _table(splats), torch.tensor(recipe.rates).repeat_interleave(torch.tensor(WIDTHS))
        )

    @property
    def splats(self) -> Splats:
        """The current values, through which gradients flow."""
        return _splats(self.adam.table)

    @property
    def strain(self) -> Tensor:
        """How hard recent views have pulled at each splat's position [N]."""
        return _splats(self.adam.variance).means.sum(1).sqrt()

    def result(self) -> Splats:
        return _splats(self.adam.table.detach()).map(Tensor.contiguous)

    def step(self, done: float) -> None:
        """Follow the gradient, at the rates for when the fraction `done` of the steps is over."""
        self.adam.step(self.recipe.final_rate**done)
        splats = _splats(self.adam.table.detach())
        splats.colors.clamp_(0, 1)
        splats.log_scales.clamp_(max=math.log(self.recipe.largest))

    def replace(self, splats: Splats, parents: Tensor) -> None:
        self.adam.replace(_table(splats), parents)
