"""Strict loading of the diffusion priors' networks, from a hub id or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from mind2matter.errors import UnavailableError
from mind2matter.settings import Settings

CAUSE_LENGTH = 400  # characters; a mismatch of weights can list hundreds of tensors


@dataclass(frozen=True)
class Placement:
    """Where the networks run, and in what precision."""

    device: torch.device
    # Guidance multiplies the rounding of the noise by 50 or 100, so bfloat16 is too coarse here.
    denoiser: torch.dtype = torch.float32
    # The gradient of a mean loss underflows in float16 on its way back to the pixels.
    encoder: torch.dtype = torch.float32

    @staticmethod
    def of(settings: Settings) -> "Placement":
        device = torch.device(settings.device)
        if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
            raise UnavailableError(
                "no_device",
                f"MIND2MATTER_DEVICE is {settings.device!r}, but torch finds "
                f"{torch.cuda.device_count()} CUDA devices. Install an NVIDIA driver and a CUDA "
                "build of torch, or set it to 'cpu'.",
            )
        if device.type == "cuda" and settings.half_precision:
            has_bfloat16 = torch.cuda.get_device_capability(device) >= (8, 0)
            return Placement(
                device, torch.float16, encoder=torch.bfloat16 if has_bfloat16 else torch.float32
            )
        return Placement(device)


@contextmanager
def loading(setting: str, model: str) -> Iterator[None]:
    """Turn a failure to load `model` into one message that names the setting to change."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise UnavailableError(
            "out_of_memory",
            f"The GPU has no room for {model!r}. Free some of its memory, or set "
            "MIND2MATTER_DEVICE to another card.",
        ) from error
    except Exception as error:  # the hub, safetensors and the two model libraries share no class
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:CAUSE_LENGTH]
        raise UnavailableError(
            "no_prior",
            f"Cannot load {model!r} ({cause}). Set MIND2MATTER_{setting.upper()} to a hub id or "
            "a folder that holds this model in safetensors.",
        ) from error


def load_strictly(network: Any, model: str, subfolder: str, dtype: torch.dtype) -> Any:
    """A frozen network. Left alone, both libraries only warn of weights that they did not find."""
    loaded, report = network.from_pretrained(
        model,
        subfolder=subfolder,
        dtype=dtype,
        use_safetensors=True,
        low_cpu_mem_usage=False,
        output_loading_info=True,
    )
    for fault in ("missing", "unexpected"):
        if keys := sorted(report[f"{fault}_keys"]):
            raise ValueError(f"{network.__name__} has {len(keys)} {fault} weights, as {keys[0]}")
    return loaded.requires_grad_(False)
