"""Distances between shapes, each centred on its box and scaled to a longest side of 1."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from mind2matter_splatter.rotations import rotate
from mind2matter_splatter.splats import Splats

CHAMFER_POINTS = 100_000
EMD_POINTS = 1024  # the exact matching is cubic
TRIM = 0.001  # of the points at each end of an axis, so that a stray splat sets no scale


def normalised(points: np.ndarray) -> np.ndarray:
    low, high = np.quantile(points, [TRIM, 1 - TRIM], axis=0)
    return (points - (low + high) / 2) / (high - low).max()


def sample_splats(splats: Splats, rng: np.random.Generator) -> np.ndarray:
    """Points [CHAMFER_POINTS, 3] drawn from the Gaussians, in proportion to opacity times area."""
    scales = splats.log_scales.exp()
    weights = (splats.logits.sigmoid() * scales.topk(2).values.prod(1)).double().numpy()
    rows = torch.from_numpy(rng.choice(len(weights), CHAMFER_POINTS, p=weights / weights.sum()))
    offsets = torch.from_numpy(rng.standard_normal((len(rows), 3), np.float32)) * scales[rows]
    return (splats.means[rows] + rotate(splats.quats[rows], offsets)).numpy()


def chamfer_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The distance to the other cloud's nearest point, not squared, as a mean of both ways."""
    return float(_to_nearest(first, second) + _to_nearest(second, first)) / 2


def earth_movers_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The mean distance under the best one-to-one matching of points that come in random order."""
    costs = cdist(first[:EMD_POINTS], second[:EMD_POINTS])
    return float(costs[linear_sum_assignment(costs)].mean())


def _to_nearest(points: np.ndarray, cloud: np.ndarray) -> float:
    # Sliding-midpoint cells that are not shrunk to their points answer far queries much sooner.
    tree = KDTree(cloud, leafsize=64, balanced_tree=False, compact_nodes=False)
    return tree.query(points, workers=-1)[0].mean()
