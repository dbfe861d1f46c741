"""The CUDA rasteriser: gsplat."""

from collections.abc import Mapping
from importlib import import_module, metadata, util

import torch
from torch import Tensor

from mind2matter.errors import UnavailableError
from mind2matter_splatter.render import cpu

GSPLAT = "1.5.3"  # 1.6 caps alpha elsewhere, and would disagree with the CPU's kernels


def rasterize(
    frustum: tuple[int, int, float, float], *inputs: Tensor
) -> tuple[Tensor, Tensor, Mapping[str, Tensor]]:
    from gsplat import rasterization

    if not len(inputs[0]):  # gsplat would divide by zero, which kills the process
        image, alphas, footprints = cpu.rasterize(frustum, *(tensor.cpu() for tensor in inputs))
        return image.to(inputs[0].device), alphas.to(inputs[0].device), footprints
    *tensors, backgrounds = (tensor.float() for tensor in inputs)
    # Packed mode takes no background for each camera.
    return rasterization(*tensors, *frustum, packed=False, backgrounds=backgrounds)


def require_gsplat(device: str) -> None:
    """Load gsplat's kernels, which takes minutes if they must first be compiled."""

    def refuse(cause: str) -> UnavailableError:
        return UnavailableError(
            "rasteriser_unavailable",
            f"device is {device!r}, but {cause}. Or set MIND2MATTER_DEVICE=cpu.",
        )

    if torch.version.cuda is None:
        raise refuse(
            f"torch {torch.__version__} has no CUDA support: install a CUDA build of torch"
        )
    if (torch.device(device).index or 0) >= (found := torch.cuda.device_count()):
        raise refuse(
            f"torch finds {found} GPUs: check `nvidia-smi`, and in Docker the GPU reservation"
        )
    if not util.find_spec("gsplat") or metadata.version("gsplat") != GSPLAT:
        raise refuse(f"gsplat {GSPLAT} is not installed: run `pip install '.[gpu]'` in the clone")
    toolkit = f"install the CUDA {torch.version.cuda} toolkit with nvcc, and a C++ compiler"
    try:
        kernels = import_module("gsplat.cuda._backend")._C
    except (ImportError, OSError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise refuse(f"gsplat's kernels did not build ({cause}): {toolkit}") from error
    if kernels is None:
        raise refuse(f"gsplat finds no nvcc to build its kernels: {toolkit}, or set CUDA_HOME")
