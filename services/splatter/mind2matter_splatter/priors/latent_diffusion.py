"""What the Stable Diffusion family shares: a text encoder, an image encoder and a UNet."""

from functools import lru_cache

import torch
from diffusers import AutoencoderKL, DDPMScheduler, UNet2DConditionModel
from torch import Tensor
from torch.nn.functional import interpolate
from transformers import CLIPTextModel, CLIPTokenizer

from mind2matter_splatter.priors.weights import Placement, load_strictly

NEGATIVE_PROMPT = "blurry, low quality, deformed, cropped, duplicate, artifacts, unnatural colors"
CACHED_PROMPTS = 64


class LatentDiffusion:
    """The frozen networks of one model."""

    def __init__(
        self,
        unet: UNet2DConditionModel,
        vae: AutoencoderKL,
        tokenizer: CLIPTokenizer,
        text_encoder: CLIPTextModel,
        scheduler: DDPMScheduler,
        placement: Placement,
    ) -> None:
        if (predicted := scheduler.config.prediction_type) != "epsilon":
            raise ValueError(f"its prediction_type is {predicted!r}, not 'epsilon'")
        del vae.decoder  # distillation never leaves the latent space
        self.placement = placement
        self.unet = unet.to(placement.device)
        self.vae = vae.to(placement.device)
        self.tokenizer = tokenizer
        self.text_encoder = text_encoder  # it runs once for each prompt, so it stays off the GPU
        self.signal_shares: list[float] = scheduler.alphas_cumprod.tolist()  # of the variance
        self.embed = lru_cache(CACHED_PROMPTS)(self._embed)

    @staticmethod
    def load(model: str, unet: UNet2DConditionModel, placement: Placement) -> "LatentDiffusion":
        """The parts that surround `unet`, from a model in diffusers' folder layout."""
        vae = load_strictly(AutoencoderKL, model, "vae", placement.encoder)
        text_encoder = load_strictly(CLIPTextModel, model, "text_encoder", torch.float32)
        tokenizer = CLIPTokenizer.from_pretrained(model, subfolder="tokenizer")
        # Without its files a tokenizer still loads, and reads every word as unknown.
        if len(tokenizer) < (expected := text_encoder.config.vocab_size):
            raise ValueError(f"its tokenizer has {len(tokenizer)} tokens, not {expected}")
        scheduler = DDPMScheduler.from_pretrained(model, subfolder="scheduler")
        return LatentDiffusion(unet, vae, tokenizer, text_encoder, scheduler, placement)

    @property
    def resolution(self) -> int:
        """The side of the images that it was trained on, in pixels."""
        return self.unet.config.sample_size * 2 ** (len(self.vae.config.block_out_channels) - 1)

    def encode(self, images: Tensor) -> Tensor:
        """Images [C, H, W, 3] in 0..1, of any size, as latents [C, 4, h, w] in float32."""
        pixels = interpolate(images.permute(0, 3, 1, 2), self.resolution, mode="bilinear")
        posterior = self.vae.encode((2 * pixels - 1).to(self.placement.encoder)).latent_dist
        return posterior.mean.float() * self.vae.config.scaling_factor

    def as_input(self, tensor: Tensor) -> Tensor:
        """On the denoiser's device, and in its precision."""
        return tensor.to(self.placement.device, self.placement.denoiser)

    def conditions(self, prompts: list[str]) -> Tensor:
        """Each view's prompt, then the negative prompt as many times [2C, tokens, width]."""
        return torch.stack(list(map(self.embed, prompts + [NEGATIVE_PROMPT] * len(prompts))))

    def _embed(self, prompt: str) -> Tensor:
        """[tokens, width]. The padding is left unmasked, as it was in training."""
        tokens = self.tokenizer(
            prompt,
            padding="max_length",
            truncation=True,
            max_length=self.text_encoder.config.max_position_embeddings,
            return_tensors="pt",
        )
        return self.as_input(self.text_encoder(tokens.input_ids).last_hidden_state[0])
