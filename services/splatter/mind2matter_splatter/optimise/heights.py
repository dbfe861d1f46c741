"""Height maps of surfaces, for finding where one object can stand on or under another."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import grey_closing

Array = NDArray[np.floating]  # points are [N, 3], with Y up

FLAT = [0, 2]  # the horizontal axes


def footprint(points: Array) -> float:
    return float(np.ptp(points[:, FLAT], axis=0).max())


def highest(points: Array, corner: Array, cell: float, shape: NDArray[np.integer]) -> Array:
    """The greatest height in each cell of a grid on the ground, or -inf where there is none."""
    cells = np.floor((points[:, FLAT] - corner) / cell).astype(int)
    within = ((cells >= 0) & (cells < shape)).all(1)
    heights = np.full(shape, -np.inf)
    np.maximum.at(heights, tuple(cells[within].T), points[within, 1])
    return heights


def lowest(points: Array, corner: Array, cell: float, shape: NDArray[np.integer]) -> Array:
    return -highest(points * [1, -1, 1], corner, cell, shape)


def clearance(upper: Array, lower: Array) -> tuple[float, Array] | None:
    """How far `upper` can fall before it meets `lower`, and the point of `upper` that meets it."""
    smaller = min(upper, lower, key=footprint)
    corner, cell, shape = smaller[:, FLAT].min(0), footprint(smaller) / 64, np.array([65, 65])
    under = lowest(upper, corner, cell, shape)
    # A cell that the samples missed only seems roomier, so the least gap is still right.
    gaps = under - highest(lower, corner, cell, shape)
    i, j = np.unravel_index(gaps.argmin(), gaps.shape)
    if np.isinf(gaps[i, j]):
        return None
    x, z = corner + cell * (np.array([i, j]) + 0.5)
    return float(gaps[i, j]), np.array([x, under[i, j], z])


class Spots:
    """Every horizontal shift that keeps an object's middle within the footprint of a host."""

    def __init__(self, points: Array, host: Array) -> None:
        self.cell = max(footprint(points) / 16, footprint(host) / 48)
        own_corner = points[:, FLAT].min(0)
        self.window = (np.ptp(points[:, FLAT], axis=0) // self.cell).astype(int) + 1
        self.underside = lowest(points, own_corner, self.cell, self.window)

        counts = (np.ptp(host[:, FLAT], axis=0) // self.cell).astype(int) + 1
        self.corner = host[:, FLAT].min(0) - self.window // 2 * self.cell
        self.shape = counts + self.window - 1
        steps = np.indices(counts).reshape(2, -1).T
        self.shifts = self.corner + steps * self.cell - own_corner  # [spots, 2]

    def floors(self, points: Array) -> Array:
        """The top of `points` beneath each cell of the object, at each spot [spots, cells]."""
        heights = highest(points, self.corner, self.cell, self.shape)
        return self._beneath(grey_closing(heights, size=2))  # fills cells that samples missed

    def ceilings(self, points: Array) -> Array:
        return self._beneath(lowest(points, self.corner, self.cell, self.shape))

    def _beneath(self, heights: Array) -> Array:
        windows = sliding_window_view(heights, tuple(self.window))
        return windows[..., np.isfinite(self.underside)].reshape(len(self.shifts), -1)
