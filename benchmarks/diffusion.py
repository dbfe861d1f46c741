"""Seconds and peak memory for a step of score distillation, on full-size random networks.

python -m benchmarks.diffusion [--device cuda] [--steps 20] [PRIOR ...]
"""

import argparse
import gc
import resource
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import torch
from diffusers import AutoencoderKL, ControlNetModel, DDPMScheduler, UNet2DConditionModel
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTokenizer

from mind2matter.schemas.layout import Box
from mind2matter.settings import Settings
from mind2matter_splatter.optimise.object_level import optimise_object
from mind2matter_splatter.optimise.start import at_random
from mind2matter_splatter.priors.base import Prior, Subject
from mind2matter_splatter.priors.controlnet import ControlNetPrior
from mind2matter_splatter.priors.latent_diffusion import LatentDiffusion
from mind2matter_splatter.priors.multiview_unet import build_unet
from mind2matter_splatter.priors.mvdream import MVDreamPrior
from mind2matter_splatter.priors.stable_diffusion import StableDiffusionPrior
from mind2matter_splatter.priors.weights import Placement

MVDREAM_CONFIG = {
    "image_size": 32,
    "model_channels": 320,
    "channel_mult": [1, 2, 4, 4],
    "attention_resolutions": [4, 2, 1],
    "num_res_blocks": 2,
    "num_head_channels": 64,
    "context_dim": 1024,
    "camera_dim": 16,
}
HEADER = (
    "| Prior | Seconds a step | Peak GB | Steps at standard quality | Seconds for them |\n"
    "|---|---|---|---|---|"
)


@dataclass(frozen=True)
class Cost:
    seconds: float  # the median step
    gigabytes: float  # the peak: what torch reserved on CUDA, or else the process's largest size


def around(unet: UNet2DConditionModel, placement: Placement) -> LatentDiffusion:
    """Stable Diffusion's other parts. No step runs the text encoder, so it has no layers."""
    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=[128, 256, 512, 512],
        layers_per_block=2,
    )
    text = CLIPTextConfig(hidden_size=unet.config.cross_attention_dim, num_hidden_layers=0)
    return LatentDiffusion(
        unet.type(placement.denoiser).requires_grad_(False),
        vae.type(placement.encoder).requires_grad_(False),
        CLIPTokenizer(),
        CLIPTextModel(text).requires_grad_(False),
        DDPMScheduler(beta_start=0.00085, beta_end=0.012, beta_schedule="scaled_linear"),
        placement,
    )


def mvdream(placement: Placement) -> MVDreamPrior:
    return MVDreamPrior(around(build_unet(MVDREAM_CONFIG), placement))


def stable_diffusion(placement: Placement) -> StableDiffusionPrior:
    unet = UNet2DConditionModel(sample_size=64, cross_attention_dim=768)
    return StableDiffusionPrior(around(unet, placement))


def controlnet(placement: Placement) -> ControlNetPrior:
    network = ControlNetModel(cross_attention_dim=768).type(placement.denoiser)
    return ControlNetPrior(stable_diffusion(placement).model, network.to(placement.device))


PRIORS: dict[str, Callable[[Placement], Prior]] = {
    "mvdream": mvdream,
    "stable-diffusion": stable_diffusion,
    "controlnet": controlnet,
}


def measure(prior: Prior, device: torch.device, steps: int) -> Cost:
    """Whole steps, from rendering to Adam, with as many splats as a standard object reaches."""
    on_cuda = device.type == "cuda"
    if on_cuda:
        gc.collect()  # an earlier prior is freed only now, as its prompt cache refers back to it
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
    moments = []

    def mark(*_: object) -> None:
        if on_cuda:
            torch.cuda.synchronize(device)
        moments.append(time.perf_counter())

    recipe = prior.recipe("standard", warm=True)
    generator = torch.Generator().manual_seed(0)
    cube = Box(prompt="cube", center=(0, 0, 0), size=(1, 1, 1))
    optimise_object(
        at_random(cube.size, recipe.budget, generator).to(device),
        prior.guide(Subject(cube.prompt, boxes=[cube])),
        replace(recipe, steps=steps),
        generator,
        mark,
    )
    mark()
    peak = (
        torch.cuda.max_memory_reserved(device)
        if on_cuda
        else 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    )
    return Cost(statistics.median(end - start for start, end in pairwise(moments)), peak / 1e9)


def row(prior: Prior, cost: Cost) -> str:
    steps = prior.recipe("standard", warm=prior.name == "controlnet").steps
    return (
        f"| {prior.name} | {cost.seconds:.3f} | {cost.gigabytes:.1f} "
        f"| {steps} | {steps * cost.seconds:.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("priors", nargs="*", default=list(PRIORS), help=", ".join(PRIORS))
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--steps", type=int, default=20)
    args = parser.parse_args()
    placement = Placement.of(Settings(device=args.device))
    print(HEADER)
    for name in args.priors:
        prior = PRIORS[name](placement)
        print(row(prior, measure(prior, placement.device, args.steps)), flush=True)
        del prior


if __name__ == "__main__":
    main()
