"""The checks of `mind2matter doctor`. Each says what it found, or raises what to do."""

import asyncio
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import huggingface_hub
import psutil

from mind2matter.errors import UnavailableError
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.store import open_store
from mind2matter.model_shelf import ModelShelf
from mind2matter.rest import Service, reaching
from mind2matter.schemas.jobs import Readiness
from mind2matter.settings import Settings
from mind2matter_cli.launcher.redis_server import find_redis_server
from mind2matter_gateway.inner import InnerServices
from mind2matter_gateway.readiness import PROBE_SECONDS, check_readiness

GB = 10**9
MEMORY_NEEDED = 3 * GB  # `serve` with one worker, on the cpu profile
GPU_MEMORY_NEEDED = 10 * GB  # a worker's share in the plan for one 24 GB card

Check = tuple[str, Callable[[], str]]


def checks_for(settings: Settings, url: str | None) -> Iterator[Check]:
    """Only what these settings use: the cpu profile needs no CUDA."""
    if settings.redis_url:
        yield from _parts(asyncio.run(_readiness(settings)))
    else:
        yield "store of these settings", lambda: open_store(settings).check()
        yield "redis program", lambda: f"`serve` starts {find_redis_server()}"
    if url:
        yield from _gateway(url)
    if settings.vllm_url:
        yield "vllm", partial(_vllm, settings)
    yield "models", lambda: ", ".join(ModelShelf(settings, lambda *_: None).current()) or "none yet"
    for setting in _weights_in_use(settings):
        yield f"weights of {setting}", partial(_weights, setting, getattr(settings, setting))
    yield "library", partial(_library, settings.library_dir)
    yield "memory", lambda: _enough(psutil.virtual_memory().available, MEMORY_NEEDED)
    on_gpu = settings.device.startswith("cuda")
    if on_gpu:
        yield "cuda", partial(_cuda, settings.device)
    yield "gsplat" if on_gpu else "rasteriser", partial(_rasteriser, settings.device)


async def _readiness(settings: Settings) -> Readiness:
    async with InnerServices(settings) as inner:
        return await check_readiness(JobQueue(settings), open_store(settings), inner)


def _parts(readiness: Readiness) -> Iterator[Check]:
    return ((part, partial(_told, outcome)) for part, outcome in readiness.parts.items())


def _told(outcome: str) -> str:
    if outcome != "ok":
        raise UnavailableError("not_ready", outcome)
    return "answers"


def _gateway(url: str) -> Iterator[Check]:
    try:
        gateway = Service("gateway", url, os.environ.get("MIND2MATTER_API_KEY", ""))
        gateway.call("GET", "/healthz", timeout=PROBE_SECONDS)
        with reaching("gateway", httpx.URL(url)):
            parts = Readiness(**gateway.http.get("/readyz").json()).parts
    except UnavailableError as error:
        parts = {"gateway": error.message}
    yield from _parts(Readiness(parts={"gateway": "ok"} | parts))


def _vllm(settings: Settings) -> str:
    from mind2matter.language_model import load_language_model

    return f"serves {load_language_model(settings).name}"


def _weights_in_use(settings: Settings) -> list[str]:
    priors = {
        "exemplar": [],
        "mvdream": ["mvdream"],
        "stable-diffusion": ["stable_diffusion"],
        "controlnet": ["stable_diffusion", "controlnet"],
    }
    used = (
        "language_model",
        "text_target",
        *priors[settings.object_prior],
        *priors[settings.scene_prior],
    )
    return list(dict.fromkeys(used))


def _weights(setting: str, model: str) -> str:
    if Path(model).is_dir():
        if not any(Path(model).rglob("*.safetensors")):
            advice = f"set MIND2MATTER_{setting.upper()} to a model's folder or a hub id"
            raise UnavailableError("no_weights", f"{model} holds no safetensors file: {advice}")
        return f"in the folder {model}"
    try:
        cached = huggingface_hub.try_to_load_from_cache(model, "config.json")
        cached = cached or huggingface_hub.try_to_load_from_cache(model, "model_index.json")
        if isinstance(cached, str) and any(Path(cached).parent.rglob("*.safetensors")):
            return f"{model} is downloaded"
        # A gated model lists its files to anyone, so ask for one of them.
        files = huggingface_hub.list_repo_files(model)
        weights = next(name for name in files if name.endswith(".safetensors"))
        huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(model, weights))
    except Exception as error:  # the hub's client has no one class for offline, gated and unknown
        raise UnavailableError(
            "no_weights",
            f"{model} is neither a folder nor downloaded, and the hub does not give it "
            f"({type(error).__name__}): check the network, set HF_TOKEN if the model is gated, "
            f"or set MIND2MATTER_{setting.upper()}",
        ) from error
    return f"{model} will be downloaded when first needed"


def _library(folder: Path) -> str:
    from mind2matter_splatter.library.packs import PACKS, installed_packs

    absent = ", ".join(sorted(set(PACKS) - set(installed_packs(folder))))
    return f"`mind2matter library add all` would add {absent}" if absent else "has every pack"


def _enough(free: int, needed: int) -> str:
    if free < needed:
        message = (
            f"{free / GB:.1f} GB is free, and a start needs {needed // GB}: stop other programs"
        )
        raise UnavailableError("low_memory", message)
    return f"{free / GB:.1f} GB free"


def _cuda(device: str) -> str:
    import torch

    if (torch.device(device).index or 0) >= torch.cuda.device_count():
        cause = f"finds no GPU for {device!r}: install NVIDIA's driver"
        if torch.version.cuda is None:
            cause = "was built without CUDA: install a CUDA build"
        message = f"torch {torch.__version__} {cause}, or set MIND2MATTER_DEVICE=cpu"
        raise UnavailableError("no_cuda", message)
    free, _ = torch.cuda.mem_get_info(device)
    return f"{torch.cuda.get_device_name(device)}, {_enough(free, GPU_MEMORY_NEEDED)}"


def _rasteriser(device: str) -> str:
    from mind2matter_splatter.render import warm_up

    warm_up(device)
    return "its kernels are compiled"
