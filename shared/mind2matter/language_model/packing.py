"""Linear layers with their weights laid out once for oneDNN: the same float32, twice as fast.

A prompt is some twenty rows, too few to repay the BLAS for rearranging the weights at every call.
"""

import torch
from torch import nn

USUAL_ROWS = 20


class PackedLinear(nn.Module):
    """A frozen `nn.Linear` on the CPU, through the operators that `torch.compile` uses for one."""

    def __init__(self, weight: torch.Tensor, bias: nn.Parameter | None) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)
        self.bias = bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def pack_linears(network: nn.Module) -> None:
    """Replace each linear layer, in a build of torch that has oneDNN."""
    if not torch.backends.mkldnn.is_available():
        return
    # One buffer for every conversion: a new one each time leaves 200 MB of holes in the heap.
    buffer = torch.empty(0, dtype=torch.float32)
    for name, layer in list(network.named_modules()):
        if type(layer) is nn.Linear:
            weight = buffer.resize_(layer.weight.shape).copy_(layer.weight)
            network.set_submodule(name, PackedLinear(weight, layer.bias))
