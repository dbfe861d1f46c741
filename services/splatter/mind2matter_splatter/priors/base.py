"""What the optimiser knows of a prior: a denoiser of rendered views, and how to follow it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from torch import Generator, Tensor

from mind2matter.schemas.layout import Box
from mind2matter.schemas.scene import Quality
from mind2matter_splatter.cameras import Cameras

Painter = Callable[["Views"], Tensor]  # draws images [C, H, W, 3]


@dataclass(frozen=True)
class Subject:
    """What is to be made, centred on the origin with a longest side of about 1."""

    prompt: str
    exemplars: Sequence[Painter] = ()  # known things that match the prompt, the best first
    boxes: Sequence[Box] = ()  # of a scene's objects


@dataclass(frozen=True)
class Views:
    """One step's cameras, evenly spaced in rising azimuth at one elevation."""

    cameras: Cameras
    background: Tensor  # [3]
    time: float  # of the diffusion: 0 is a clean image, 1 is pure noise
    coordinates: bool = False  # each point is drawn in its x, y and z, not its colour


def coordinate_colors(points: Tensor) -> Tensor:
    """Steep enough that a small error in depth outweighs a blurred outline."""
    return 0.5 + 4 * points


class Rates(NamedTuple):
    """Adam's first learning rates, in the order of the fields of `Splats`."""

    means: float
    quats: float
    log_scales: float
    logits: float
    colors: float


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How long, how finely and from where a prior is best followed."""

    steps: int
    sizes: tuple[int, ...]  # px; each takes an equal share of the steps
    # Every fourth step's size, in px. Splats fitted at one size alone lean on the rasteriser's
    # blur at that size, and look thin from closer.
    close_up: int | None = None
    rates: Rates
    final_rate: float = 0.1  # the fraction of `rates` left at the last step
    views: int = 4
    elevations: tuple[float, float] = (0, 30)  # degrees
    distance: float | None = None  # of the cameras; by default the subject fills the view
    times: tuple[float, float] = (0.98, 0.02)  # at the first step and the last
    splats: int = 5000  # at the start
    budget: int = 50_000  # the most that densification may reach
    densify_every: int = 50
    largest: float = 0.1  # a splat's scale; a large one can sit far beneath the surface it draws
    hollow: bool = False  # prune buried splats too, such as a start from random points leaves
    # Every other step draws coordinates, until this fraction is done. They tell depth where
    # colour cannot, as in a plain hollow. Only a prior that knows its subject's shape takes them.
    coordinates_until: float = 0
    pose_rate: float = 0.03  # for the boxes of a scene: shares of their size, and radians


class Guide(Protocol):
    """A prior that has been told its subject. It lasts for one optimisation."""

    def encode(self, images: Tensor) -> Tensor:
        """Images [C, H, W, 3] in 0..1, taken differentiably to the space that is denoised."""

    def denoise(self, latents: Tensor, views: Views, generator: Generator) -> Tensor:
        """Add the noise of `views.time`, and predict the clean latents. Needs no gradient."""

    def chosen(self) -> int | None:
        """The exemplar that the guidance has settled on, if it retrieves one."""


class Prior(Protocol):
    """A diffusion model of images, loaded once for all jobs."""

    name: str
    retrieves: bool  # it can only make what is among the subject's exemplars

    def recipe(self, quality: Quality, *, warm: bool) -> Recipe:
        """For a start on a known shape if `warm`, or else from random points."""

    def guide(self, subject: Subject) -> Guide: ...
