"""A second device on a machine that has one, to find the tensors that would be on the wrong one.

Memory that was sent to "cuda" is marked, as is all that is computed from it. The arithmetic runs
on the CPU, in the precision asked for, under torch's rules for mixing devices.
"""

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from mind2matter_splatter.render import cpu

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
# These take tensors from both devices, and leave each where it is.
BETWEEN_DEVICES = {
    Tensor.copy_,
    Tensor.__setitem__,
    Tensor.data.__set__,
    torch._has_compatible_shallow_copy_type,
}


class PretendGPU(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if func == Tensor.device.__get__ and _on_gpu(args[0]):
            return CUDA
        if func == Tensor.is_cuda.__get__:
            return _on_gpu(args[0])
        if func in (Tensor.to, Tensor.cpu):
            return _moved(*args, **kwargs) if func == Tensor.to else _moved(args[0], CPU)
        if func in (Tensor.numpy, Tensor.__array__) and _on_gpu(args[0]) and "force" not in kwargs:
            raise TypeError("can't convert a cuda tensor to numpy")
        if func in BETWEEN_DEVICES or func == torch._C._nn._parse_to:
            return func(*args, **kwargs)

        inputs = [] if func in (torch.tensor, torch.as_tensor) else _tensors((args, kwargs))
        on_gpu = any(map(_on_gpu, inputs))
        if func == Tensor.__getitem__ and _on_gpu(args[0]):
            pass  # indices may come from the CPU
        elif on_gpu and any(tensor.dim() and not _on_gpu(tensor) for tensor in inputs):
            raise RuntimeError(f"{func.__name__} was given tensors on two devices")
        if kwargs.get("device") is not None:
            on_gpu = torch.device(kwargs["device"]).type == "cuda"
            kwargs = kwargs | {"device": CPU} if on_gpu else kwargs
        if on_gpu and kwargs.get("generator"):
            raise RuntimeError(f"{func.__name__} was given the CPU's generator")
        result = func(*args, **kwargs)
        if on_gpu and func == torch.as_tensor:
            result = result.clone()
        for tensor in _tensors(result) if on_gpu else ():
            tensor.untyped_storage().on_gpu = True
        return result


def rasterization(*arguments, packed, backgrounds):
    """gsplat's entry point, on the CPU's kernels."""
    tensors, frustum = [*arguments[:-4], backgrounds], arguments[-4:]
    assert all(tensor.is_cuda and tensor.dtype == torch.float32 for tensor in tensors)
    image, alphas, footprints = cpu.rasterize(frustum, *(tensor.cpu() for tensor in tensors))
    return image.to(CUDA), alphas.to(CUDA), {key: footprints[key].to(CUDA) for key in footprints}


def _moved(tensor, *args, **kwargs):
    device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
    if args and torch.is_tensor(args[0]) and _on_gpu(args[0]):
        device = CUDA
    to_gpu = _on_gpu(tensor) if device is None else device.type == "cuda"
    moved = tensor.to(CPU if to_gpu else device, dtype, copy=to_gpu != _on_gpu(tensor))
    moved.untyped_storage().on_gpu = to_gpu
    return moved


def _on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_gpu", False)


def _tensors(nested):
    return [leaf for leaf in tree_leaves(nested) if torch.is_tensor(leaf)]
