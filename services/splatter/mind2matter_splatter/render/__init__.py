"""Differentiable rendering of 3D Gaussians, in gsplat's conventions."""

from mind2matter_splatter.render.rasterization import rasteriser_name, rasterize, warm_up

__all__ = ["rasteriser_name", "rasterize", "warm_up"]
