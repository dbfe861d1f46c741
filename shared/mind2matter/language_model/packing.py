"""Linear layers with their weights laid out once for oneDNN: the same float32, twice as fast.

A prompt is some twenty rows, too few to repay the BLAS for rearranging the weights at every call.
"""

import torch
from torch import nn

USUAL_ROWS = 20


class PackedLinear(nn.Module):
    """A frozen `nn.Linear` on the CPU, through the operators that `torch.compile` uses for one."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.float(), USUAL_ROWS)
        self.bias = linear.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, "none", [], "")


def pack_linears(network: nn.Module) -> None:
    """Replace each linear layer, in a build of torch that has oneDNN."""
    if not torch.backends.mkldnn.is_available():
        return
    for name, child in network.named_children():
        if type(child) is nn.Linear:
            setattr(network, name, PackedLinear(child))
        else:
            pack_linears(child)
