"""A latent diffusion model's clean prediction, under classifier-free guidance."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Generator, Tensor

from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.priors.base import Views

RESCALE = 0.5  # the share of the rescaled prediction in the result

# From noisy latents [2C, 4, h, w], a timestep, conditions [2C, tokens, width] and the C cameras, to
# the noise. The batch holds the views twice: under what is wanted, then under what is not.
Denoiser = Callable[[Tensor, int, Tensor, Cameras], Tensor]


class LatentSpace(Protocol):
    """Where a denoiser works, and how noise was added in its training."""

    signal_shares: list[float]  # of the variance, at each timestep

    def encode(self, images: Tensor) -> Tensor:
        """Images [C, H, W, 3] in 0..1, of any size, as latents in float32."""

    def as_input(self, tensor: Tensor) -> Tensor:
        """On the denoiser's device, and in its precision."""


def add_noise(clean: Tensor, noise: Tensor, signal_share: float) -> Tensor:
    return signal_share**0.5 * clean + (1 - signal_share) ** 0.5 * noise


def remove_noise(noisy: Tensor, noise: Tensor, signal_share: float) -> Tensor:
    return (noisy - (1 - signal_share) ** 0.5 * noise) / signal_share**0.5


def guided(wanted: Tensor, unwanted: Tensor, scale: float) -> Tensor:
    return unwanted + scale * (wanted - unwanted)


def rescaled(clean: Tensor, unguided: Tensor) -> Tensor:
    """Guidance inflates contrast. Take part of it back, by one factor for all views."""
    return clean.lerp(clean * unguided.std() / clean.std().clamp(min=1e-8), RESCALE)


@dataclass(frozen=True)
class DiffusionGuide:
    model: LatentSpace
    scale: float  # of the guidance
    conditions: Callable[[Cameras], Tensor]  # as the denoiser takes them
    denoiser: Denoiser

    def encode(self, images: Tensor) -> Tensor:
        return self.model.encode(images)

    def denoise(self, latents: Tensor, views: Views, generator: Generator) -> Tensor:
        model = self.model
        timestep = round(views.time * (len(model.signal_shares) - 1))
        share = model.signal_shares[timestep]
        noisy = add_noise(
            latents, torch.randn(latents.shape, generator=generator).to(latents), share
        )
        twice = model.as_input(torch.cat([noisy, noisy]))
        noise = self.denoiser(twice, timestep, self.conditions(views.cameras), views.cameras)
        wanted, unwanted = (remove_noise(noisy, half, share) for half in noise.float().chunk(2))
        return rescaled(guided(wanted, unwanted, self.scale), wanted)

    def chosen(self) -> None:
        return None
