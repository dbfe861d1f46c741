"""A set of 3D Gaussians, in the unconstrained form that is optimised and stored."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from mind2matter_splatter.cameras import Cameras
from mind2matter_splatter.render import rasterize


@dataclass(frozen=True)
class Splats:
    """Gaussians in the layout's axes: metres, Y up, the viewer on +Z."""

    means: Tensor  # [N, 3]
    quats: Tensor  # [N, 4], wxyz, of any length
    log_scales: Tensor  # [N, 3]
    logits: Tensor  # [N], of the opacity
    colors: Tensor  # [N, 3], sRGB in 0..1

    def __len__(self) -> int:
        return len(self.means)

    def tensors(self) -> Iterator[Tensor]:
        return (getattr(self, field.name) for field in fields(self))

    def map(self, change: Callable[[Tensor], Tensor]) -> "Splats":
        return Splats(*map(change, self.tensors()))

    def take(self, rows: Tensor | slice) -> "Splats":
        return self.map(lambda tensor: tensor[rows])

    def to(self, device: str | torch.device) -> "Splats":
        return self.map(lambda tensor: tensor.to(device))

    @staticmethod
    def join(parts: Sequence["Splats"]) -> "Splats":
        columns = zip(*(part.tensors() for part in parts), strict=True)
        return Splats(*map(torch.cat, columns))

    def rasterize(
        self, cameras: Cameras, backgrounds: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Mapping[str, Tensor]]:
        device = self.means.device
        return rasterize(
            self.means,
            self.quats,
            self.log_scales.exp(),
            self.logits.sigmoid(),
            self.colors,
            cameras.viewmats.to(device),
            cameras.Ks.to(device),
            cameras.width,
            cameras.height,
            backgrounds=backgrounds,
        )

    def render(self, cameras: Cameras, background: Tensor) -> Tensor:
        """Images [C, H, W, 3] over one `background` colour [3]."""
        return self.rasterize(cameras, background.to(self.means).expand(len(cameras), 3))[0]
