"""Train the diffusion model on the stimuli (equations 1 to 3 of the colour-consistency paper)."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, mse_loss, smooth_l1_loss

from mind2matter.descent import descend
from mind2matter_splatter.priors.guidance import remove_noise
from mind2matter_splatter.view.diffusion import CodeDiffusion
from mind2matter_splatter.view.features import FeatureNetwork
from mind2matter_splatter.view.regions import Regions, Segmenter, region_loss

AUTOENCODER_BATCH, AUTOENCODER_RATE = 8, 1.5e-3
KL_WEIGHT = 2e-5
WHITE = 0.995
BATCH = 16
RATE, LORA_RATE = 2e-3, 2e-4
UNCONDITIONED = 0.05  # the share of samples whose codes are dropped, for guidance
REGION_EVERY = 4  # steps; one image through the feature network costs as much as a step

Progress = Callable[[float], None]
Picture = Callable[[int], Tensor]  # a stimulus's image [H, W, 3], by its number


def fit_autoencoder(
    model: CodeDiffusion, picture: Picture, count: int, steps: int, progress: Progress
) -> None:
    """For a model that starts from scratch, on `count` stimuli."""

    def loss(step: int) -> Tensor:
        numbers = torch.randint(count, (AUTOENCODER_BATCH,)).tolist()
        pixels = model.pixels(_varied(torch.stack([picture(n) for n in numbers])))
        posterior = model.vae.encode(pixels).latent_dist
        drawn = model.vae.decode(posterior.sample()).sample
        drawn = torch.where(pixels > WHITE, drawn.minimum(pixels), drawn)  # whiter is no error
        divergence = posterior.kl().mean() / posterior.mean.shape[1]
        return smooth_l1_loss(drawn, pixels, beta=0.1) + KL_WEIGHT * divergence

    torch.nn.init.zeros_(model.vae.decoder.conv_out.weight)  # its first noise would never fade
    descend(model.vae, loss, steps, AUTOENCODER_RATE, progress)


def fit_denoiser(
    model: CodeDiffusion,
    picture: Picture,
    draw_codes: Callable[[int], tuple[Tensor, Sequence[int]]],  # so many, with their stimuli
    segment: Segmenter,
    features: FeatureNetwork,
    region_weight: float,
    steps: int,
    progress: Progress,
) -> None:
    model.vae.requires_grad_(False)
    latents_of = cache(torch.no_grad()(lambda number: model.encode(picture(number)[None])[0]))
    regions_of = cache(lambda number: Regions.of(picture(number), segment, features))

    def loss(step: int) -> Tensor:
        codes, shown = draw_codes(BATCH)
        codes[1:] *= torch.rand(BATCH - 1, 1, 1) >= UNCONDITIONED
        clean = torch.stack([latents_of(number) for number in shown])
        noise, timesteps = torch.randn_like(clean), _timesteps(model).to(clean.device)
        noisy = model.scheduler.add_noise(clean, noise, timesteps)
        with torch.autocast("cuda", torch.bfloat16, enabled=clean.is_cuda):
            predicted = model.predict(noisy, timesteps, codes)
        total = mse_loss(predicted, noise if model.predicts_noise else clean)
        if region_weight and step % REGION_EVERY == 0:
            first = predicted[:1]
            if model.predicts_noise:
                first = remove_noise(noisy[:1], first, model.signal_shares[timesteps[0]])
            regions = region_loss(model.decode(first)[0], regions_of(shown[0]), features)
            total = total + region_weight * regions / BATCH  # that image's share of the batch
        return total

    if model.base:
        model.unet.enable_gradient_checkpointing()
    descend(model, loss, steps, LORA_RATE if model.base else RATE, progress)


def _timesteps(model: CodeDiffusion) -> Tensor:
    """Among few pictures all but the heaviest noise gives the answer away, and no code is read."""
    times = torch.rand(BATCH) ** (1 if model.base else 1 / 4)
    return (times * len(model.signal_shares)).long().clamp(max=len(model.signal_shares) - 1)


def _varied(images: Tensor) -> Tensor:
    """The latents must also hold what no stimulus showed: other colours, and turned views."""
    images = torch.stack([image[..., torch.randperm(3)] for image in images])
    moved = len(images) // 4
    warps = torch.eye(2, 3) + 0.05 * torch.randn(moved, 2, 3)
    planes = images[:moved].permute(0, 3, 1, 2)
    grid = affine_grid(warps.to(images), list(planes.shape), align_corners=False)
    warped = grid_sample(planes, grid, padding_mode="border", align_corners=False)
    return torch.cat([warped.permute(0, 2, 3, 1), images[moved:]])
