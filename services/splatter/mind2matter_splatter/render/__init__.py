"""Differentiable rendering of 3D Gaussians, in gsplat's conventions."""

from mind2matter_splatter.render.rasterization import rasterize, warm_up

__all__ = ["rasterize", "warm_up"]
