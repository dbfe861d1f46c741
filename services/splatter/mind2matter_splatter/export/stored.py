"""What every splat file shares: its axes, and the checks before it is written."""

from dataclasses import replace

import torch

from mind2matter.errors import Mind2MatterError
from mind2matter_splatter.render.projection import MIN_ALPHA
from mind2matter_splatter.splats import Splats


def turned_over(splats: Splats) -> Splats:
    """Turn by 180° about X: from our Y up to the files' Y down, or back."""
    w, x, y, z = splats.quats.unbind(-1)
    means = splats.means * splats.means.new_tensor([1, -1, -1])
    return replace(splats, means=means, quats=torch.stack([-x, w, -z, y], -1))


def to_store(splats: Splats) -> Splats:
    """The splats as a file holds them, with unit quaternions. Refuses what a viewer cannot show."""
    splats = splats.map(lambda tensor: tensor.detach().to("cpu", torch.float32))
    splats = replace(splats, quats=splats.quats / splats.quats.norm(dim=-1, keepdim=True))
    if not len(splats):
        raise _invalid("there are none")
    for name, tensor in vars(splats).items():
        if not tensor.isfinite().all():
            spoilt = (~tensor.isfinite()).reshape(len(splats), -1).any(1).sum()
            raise _invalid(f"{name} is not finite for {spoilt} of {len(splats)}")
    if splats.logits.max().sigmoid() < MIN_ALPHA:
        raise _invalid("all are transparent")
    if splats.log_scales.min() > 0:
        raise _invalid("all are over a metre thick, so log_scales seems to hold plain scales")
    return turned_over(splats)


def _invalid(cause: str) -> Mind2MatterError:
    return Mind2MatterError("invalid_splats", f"the splats were not saved: {cause}")
