"""Pictures [side, side, 3] whose parts are known."""

import torch

RED, BLUE = (0.85, 0.1, 0.1), (0.1, 0.2, 0.85)


def ellipse(colour=RED, centre=(0.5, 0.5), radii=(0.3, 0.2), side=96, background=None):
    """`centre` and `radii` are shares of the side, across and then down."""
    down, across = torch.meshgrid(*[(torch.arange(side) + 0.5) / side] * 2, indexing="ij")
    inside = ((across - centre[0]) / radii[0]) ** 2 + ((down - centre[1]) / radii[1]) ** 2 < 1
    background = torch.ones(side, side, 3) if background is None else background
    return torch.where(inside[..., None], torch.tensor(colour), background)


def overlap(first, second):
    return float((first & second).sum() / (first | second).sum())
