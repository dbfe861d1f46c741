"""One object of a scene: its splats in its own frame, and the pose of its box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from mind2matter.schemas.layout import Box
from mind2matter.schemas.scene import Source
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.priors.base import Painter, Views
from mind2matter_splatter.priors.exemplar import painter
from mind2matter_splatter.rotations import tipped_back, yaw_matrix, yawed
from mind2matter_splatter.splats import Splats

GLASS = 0.09  # the opacity left to each splat of a see-through object; several overlap
STRAYS = 0.002  # the share of the splats that may lie beyond each face of an invented shape's box
WORTH_TURNING = 1.3  # how much larger an object must fit for it to be turned side-on
SLAB, WORTH_LAYING = 0.4, 1.8  # the depth for its height, and the gain, at which it is laid flat


def _surface(splats: Splats) -> Tensor:
    """The centres of the splats that are half opaque, or else of the more opaque half."""
    return splats.means[splats.logits >= splats.logits.median().clamp(max=0)]


@dataclass(frozen=True)
class Shape:
    """An object about the origin, with a longest side of about 1."""

    splats: Splats
    extent: Tensor  # [3]
    solid: Solid | None = None  # the library object that it reproduces, if it is not an invention
    source: Source | None = None

    @staticmethod
    def around(splats: Splats, source: Source | None = None) -> "Shape":
        """Centre and measure an object whose size only its splats can tell."""
        points = _surface(splats)
        low, high = points.quantile(torch.tensor([STRAYS, 1 - STRAYS]).to(points), dim=0)
        centred = replace(splats, means=splats.means - (low + high) / 2)
        return Shape(centred, high - low, None, source)

    def laid_flat(self) -> "Shape":
        """On its back, with its front upwards."""
        turn = torch.tensor([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
        means = self.splats.means @ turn[:3, :3].T.to(self.extent)
        splats = replace(self.splats, means=means, quats=tipped_back(self.splats.quats))
        solid = self.solid.transformed(turn.numpy()) if self.solid else None
        return Shape(splats, self.extent[[0, 2, 1]], solid, self.source)


@dataclass(frozen=True)
class Part:
    """A shape in its place."""

    splats: Splats  # centred on the origin
    extent: Tensor  # [3], of the splats
    pose: Tensor  # [5]: the centre's x, y and z, the log of the scale, and the yaw in radians
    solid: Solid | None = None  # the library object that the splats were distilled from

    @property
    def centre(self) -> Tensor:
        return self.pose[:3]

    @property
    def scale(self) -> Tensor:
        return self.pose[3].exp()

    @property
    def size(self) -> Tensor:
        return self.extent * self.scale

    @property
    def bottom(self) -> Tensor:
        return self.centre[1] - self.size[1] / 2

    @property
    def linear(self) -> Tensor:
        """The turn and the scaling [3, 3] from the part's frame to the scene's."""
        return self.scale * yaw_matrix(self.pose[4])

    def to_scene(self, points: Tensor) -> Tensor:
        return points @ self.linear.T + self.centre

    def from_scene(self, points: Tensor) -> Tensor:
        return (points - self.centre) @ self.linear / self.scale**2

    def placed(self) -> Splats:
        """The splats in the scene's frame."""
        return replace(
            self.splats,
            means=self.to_scene(self.splats.means),
            quats=yawed(self.splats.quats, self.pose[4]),
            log_scales=self.splats.log_scales + self.pose[3],
        )

    def surface(self) -> Tensor:
        """Points [N, 3] on what can be seen of the object, in the scene's frame."""
        return self.to_scene(_surface(self.splats)).detach().cpu()

    def moved(self, shift: Tensor, factor: float = 1) -> "Part":
        """The part with its centre shifted, and scaled about that centre."""
        change = torch.tensor([*shift.tolist(), math.log(factor), 0])
        return replace(self, pose=self.pose + change.to(self.pose))

    def rescaled(self, origin: Tensor, factor: float) -> "Part":
        """The part in a frame with another origin and unit."""
        return self.moved(factor * (self.centre - origin) - self.centre, factor)

    def see_through(self) -> "Part":
        logits = (GLASS * self.splats.logits.sigmoid()).logit()
        return replace(self, splats=replace(self.splats, logits=logits))

    def refine(self, box: Box) -> Box:
        """`box`, drawn tight around the part."""
        return box.model_copy(
            update={
                "center": tuple(round(value, 6) for value in self.centre.tolist()),
                "size": tuple(max(round(value, 6), 1e-3) for value in self.size.tolist()),
                "yaw": round(math.degrees(self.pose[4]), 2),
            }
        )


def fit(box: Box, shape: Shape) -> Part:
    """The object as large as `box` allows, in its own proportions, on the box's floor."""
    extent = shape.extent.clamp(min=1e-4)
    room = torch.tensor(box.size).to(extent)
    scale, turned = (room / extent).min(), (room.flip(0) / extent).min()
    flat = (room / extent[[0, 2, 1]]).min()
    if extent[2] < SLAB * extent[1] and flat > WORTH_LAYING * max(scale, turned):
        return fit(box, shape.laid_flat())  # a picture of a pizza shows it from above
    yaw = box.yaw
    if turned > WORTH_TURNING * scale:
        scale, yaw = turned, yaw + 90
    x, y, z = box.center
    y -= float(room[1] - scale * extent[1]) / 2
    pose = torch.tensor([x, y, z, math.log(scale), math.radians(yaw)]).to(extent)
    return Part(shape.splats, extent, pose, shape.solid)


def bounds(parts: Sequence[Part]) -> tuple[Tensor, float]:
    """The centre and the longest side of the box around a scene."""
    low, high = torch.cat([part.surface() for part in parts]).aminmax(dim=0)
    return ((low + high) / 2).to(parts[0].pose), float((high - low).max())


def composed(parts: Sequence[Part]) -> Painter:
    """Draws the scene as it stands: from the library's objects if it has them all."""
    solids = [_placed_solid(part.solid, part) for part in parts if part.solid is not None]
    if len(solids) == len(parts):
        return painter(Solid.join(solids))

    def paint(views: Views) -> Tensor:
        return Splats.join([part.placed() for part in parts]).render(
            views.cameras, views.background
        )

    return paint


def _placed_solid(solid: Solid, part: Part) -> Solid:
    matrix = torch.eye(4)
    matrix[:3, :3], matrix[:3, 3] = part.linear, part.centre
    return solid.transformed(matrix.numpy())
