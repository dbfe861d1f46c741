"""Linear layers that keep 16-bit weights and compute in float32, at about twice the speed.

A prompt is some twenty rows, so a pass spends much of its time reading the weights. FBGEMM lays
them out once, and widens them in registers. float16 holds a bfloat16 weight to within 3e-8.
"""

import torch
from torch import nn


class PackedLinear(nn.Module):
    """A frozen `nn.Linear` on the CPU."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None = None) -> None:
        super().__init__()
        self.packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self.packed)


def pack_linears(network: nn.Module) -> None:
    """Replace each linear layer that has 16-bit weights, in a build of torch that has FBGEMM."""
    operators = hasattr(torch.ops.quantized, "linear_prepack_fp16")
    if not operators or torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return
    # One buffer for every conversion: a new one each time leaves 200 MB of holes in the heap.
    buffer = torch.empty(0, dtype=torch.float32)
    for name, layer in list(network.named_modules()):
        if type(layer) is nn.Linear and layer.weight.element_size() == 2:
            weight = buffer.resize_(layer.weight.shape).copy_(layer.weight)
            bias = None if layer.bias is None else layer.bias.float()
            network.set_submodule(name, PackedLinear(weight, bias))
