"""A latent diffusion model with EEG codes in its cross-attention: small, or Stable Diffusion."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from diffusers import AutoencoderKL, DDIMScheduler, UNet2DConditionModel
from safetensors.torch import load_file, save_file
from torch import Generator, Tensor, nn
from torch.nn.functional import pixel_shuffle, pixel_unshuffle

from mind2matter.errors import UnavailableError
from mind2matter.model_folder import unloadable
from mind2matter.view_folder import CODES, VIEW, ViewCard
from mind2matter_splatter.priors.guidance import guided
from mind2matter_splatter.priors.weights import Placement, load_strictly, loading
from mind2matter_splatter.view.features import resized

WEIGHTS = "diffusion.safetensors"
PATCH, SIDE, LATENT_CHANNELS = 12, 8, 16  # of the small model, whose images are 96 px
LORA_RANK = 16


@dataclass(frozen=True)
class Sampling:
    steps: int
    guidance: float


class CodeDiffusion(nn.Module):
    """Images are [C, H, W, 3] in 0..1, and codes [C, *CODES]; zero codes are no condition."""

    def __init__(
        self, unet: UNet2DConditionModel, vae: AutoencoderKL, scheduler: DDIMScheduler, base: str
    ) -> None:
        super().__init__()
        self.unet, self.vae, self.scheduler, self.base = unet, vae, scheduler, base
        self.project = nn.Linear(CODES[1], unet.config.cross_attention_dim)  # tau of equation 1
        self.signal_shares: list[float] = scheduler.alphas_cumprod.tolist()  # of the variance
        # The small autoencoder takes a square of pixels as one, which spares it the costly layers.
        self.patch = round((vae.config.in_channels / 3) ** 0.5)
        levels = len(vae.config.block_out_channels) - 1
        self.resolution: int = unet.config.sample_size * 2**levels * self.patch  # px
        self.sampling = Sampling(50, 5.0) if base else Sampling(10, 1.0)
        self.trained = {name for name, weight in self.named_parameters() if weight.requires_grad}

    @classmethod
    def start(cls, base: str) -> Self:
        """Before training: the model `base` with a LoRA, or without one a small model at random."""
        return cls(*(_pretrained(base) if base else _small()), base)

    @classmethod
    def load(cls, folder: Path, card: ViewCard, placement: Placement) -> Self:
        """The trained model of a model folder, frozen."""
        model, weights = cls.start(card.base), load_file(folder / VIEW / WEIGHTS)
        shapes = {name: model.get_parameter(name).shape for name in model.trained}
        if shapes != {name: weight.shape for name, weight in weights.items()}:
            base = card.base or "the small model"
            raise unloadable(folder, f"{VIEW}/{WEIGHTS} does not fit {base}; train it again")
        model.load_state_dict(weights, strict=False)
        model.requires_grad_(False).eval().to(placement.device)
        if card.base:  # the small model is quick enough at full precision
            nn.Module.to(model.unet, placement.denoiser)
            nn.Module.to(model.vae, placement.encoder)
        return model

    def save(self, draft: Path) -> None:
        """Only what was trained, in half precision."""
        weights = {name: self.get_parameter(name).detach().half() for name in self.trained}
        save_file({name: each.contiguous() for name, each in weights.items()}, draft / WEIGHTS)

    def pixels(self, images: Tensor) -> Tensor:
        """The autoencoder's input."""
        pixels = 2 * resized(images, self.resolution) - 1
        return pixel_unshuffle(pixels, self.patch).to(self.vae.dtype)

    def encode(self, images: Tensor) -> Tensor:
        posterior = self.vae.encode(self.pixels(images)).latent_dist
        return posterior.mean.float() * self.vae.config.scaling_factor

    def decode(self, latents: Tensor) -> Tensor:
        pixels = self.vae.decode(latents.to(self.vae.dtype) / self.vae.config.scaling_factor).sample
        return (pixel_shuffle(pixels, self.patch).permute(0, 2, 3, 1).float() + 1) / 2

    def as_input(self, tensor: Tensor) -> Tensor:
        """On the denoiser's device, and in its precision."""
        return tensor.to(self.unet.device, self.unet.dtype)

    @property
    def predicts_noise(self) -> bool:
        """If not, it predicts the clean latents."""
        return self.scheduler.config.prediction_type == "epsilon"

    def predict(self, noisy: Tensor, timesteps: Tensor | int, codes: Tensor) -> Tensor:
        context = self.as_input(self.project(codes.to(self.project.weight)))
        return self.unet(self.as_input(noisy), timesteps, context).sample.float()

    @torch.no_grad()
    def draw(self, codes: Tensor, generator: Generator) -> Tensor:
        """A reference view for each of the codes, by DDIM."""
        scheduler = DDIMScheduler.from_config(self.scheduler.config, timestep_spacing="trailing")
        scheduler.set_timesteps(self.sampling.steps)
        shape = len(codes), self.unet.config.in_channels, *[self.unet.config.sample_size] * 2
        latents = torch.randn(shape, generator=generator).to(self.unet.device)
        for timestep in scheduler.timesteps.tolist():
            prediction = self.predict(latents, timestep, codes)
            if self.sampling.guidance != 1:
                unwanted = self.predict(latents, timestep, torch.zeros_like(codes))
                prediction = guided(prediction, unwanted, self.sampling.guidance)
            latents = scheduler.step(prediction, timestep, latents).prev_sample
        return self.decode(latents).clamp(0, 1)


def _small() -> tuple[UNet2DConditionModel, AutoencoderKL, DDIMScheduler]:
    unet = UNet2DConditionModel(
        sample_size=SIDE,
        in_channels=LATENT_CHANNELS,
        out_channels=LATENT_CHANNELS,
        block_out_channels=(48, 64),
        down_block_types=("DownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "UpBlock2D"),
        layers_per_block=1,
        attention_head_dim=2,
        norm_num_groups=4,
        cross_attention_dim=CODES[1],
        # The codes also scale every block, as the time does; attention alone learns far slower.
        addition_embed_type="text",
        addition_embed_type_num_heads=4,
        resnet_time_scale_shift="scale_shift",
    )
    vae = AutoencoderKL(
        in_channels=3 * PATCH**2,
        out_channels=3 * PATCH**2,
        block_out_channels=(64,),
        latent_channels=LATENT_CHANNELS,
        norm_num_groups=1,
        mid_block_add_attention=False,
        scaling_factor=1.0,
    )
    # Of a few dozen pictures, the clean one is learnt much sooner than the noise.
    scheduler = DDIMScheduler(
        beta_schedule="squaredcos_cap_v2", prediction_type="sample", clip_sample=False
    )
    return unet, vae, scheduler


def _pretrained(base: str) -> tuple[UNet2DConditionModel, AutoencoderKL, DDIMScheduler]:
    try:
        from peft import LoraConfig
    except ImportError:
        raise UnavailableError(
            "missing_extra", f"A view route on {base} needs peft: pip install '.[gpu]'."
        ) from None
    with loading("view_diffusion", base):
        unet = load_strictly(UNet2DConditionModel, base, "unet", torch.float32)
        vae = load_strictly(AutoencoderKL, base, "vae", torch.float32)
        scheduler = DDIMScheduler.from_pretrained(base, subfolder="scheduler", clip_sample=False)
        if (predicted := scheduler.config.prediction_type) != "epsilon":
            raise ValueError(f"its prediction_type is {predicted!r}, not 'epsilon'")
    attention = ["to_q", "to_k", "to_v", "to_out.0"]
    unet.add_adapter(LoraConfig(r=LORA_RANK, lora_alpha=LORA_RANK, target_modules=attention))
    return unet, vae, scheduler
