"""The CPU kernels' footprints, under the names that gsplat gives them."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from mind2matter_splatter.render.projection import DEPTH, MAX_REACH, MIN_ALPHA, PX, PY, QY, X, Y

NAMES = "means2d", "depths", "conics", "radii"


class Footprints(Mapping[str, Tensor]):
    """Computes each entry when it is asked for, since an optimiser's step asks for none."""

    def __init__(self, fields: Tensor, opacities: Tensor) -> None:
        self._fields = fields.transpose(1, 2)  # [C, N, FIELDS]
        self._opacities = opacities.detach()

    def __getitem__(self, name: str) -> Tensor:
        px, py, qy = self._fields[..., [PX, PY, QY]].unbind(-1)
        match name:
            case "means2d":
                return self._fields[..., [X, Y]]
            case "depths":
                return self._fields[..., DEPTH]
            case "conics":
                return torch.stack([px * px, px * py, py * py + qy * qy], -1)
            case "radii":
                reach = (2 * (self._opacities / MIN_ALPHA).log()).sqrt().clamp(max=MAX_REACH)
                radii = torch.stack([reach * py.hypot(qy) / (px * qy), reach / qy], -1)
                return radii.nan_to_num(0, 0).clamp(max=2**30).ceil().int()
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(NAMES)

    def __len__(self) -> int:
        return len(NAMES)
