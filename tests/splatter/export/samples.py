"""Splats for the export tests."""

import numpy as np
import torch
from torch.nn.functional import normalize

from mind2matter_splatter.export.elements import read_elements, table_of, write_elements
from mind2matter_splatter.export.ply import write_ply
from mind2matter_splatter.splats import Splats
from tests.splatter.render.reference import rotations

RED, GREEN, BLUE = torch.eye(3)


def random_splats(count=600, seed=0):
    generator = torch.Generator().manual_seed(seed)
    means, quats, log_scales, logits, colors = torch.rand(count, 14, generator=generator).split(
        [3, 4, 3, 1, 3], 1
    )
    return Splats(means, 2 * quats - 1, -2.5 - 3 * log_scales, 6 * logits[:, 0] - 2, colors)


def ball(centre, radius, color, count=400):
    splats = random_splats(count)
    return Splats(
        torch.tensor(centre) + radius * normalize(splats.means - 0.5, dim=1),
        splats.quats,
        torch.full((count, 3), radius / 8).log(),
        torch.full((count,), 4.0),
        color.repeat(count, 1),
    )


def snowman():
    """A dark body, a red head above it, a green nose in front and a blue hand on its +X side."""
    return Splats.join(
        [
            ball([0, 0.4, 0], 0.4, torch.full((3,), 0.2)),
            ball([0, 1.0, 0], 0.25, RED),
            ball([0, 1.0, 0.3], 0.06, GREEN),
            ball([0.5, 0.5, 0], 0.1, BLUE),
        ]
    )


def assert_is_snowman_from_the_front(picture):
    def centre(color):
        rows, columns = (np.abs(picture / 255 - color.numpy()).max(-1) < 0.3).nonzero()
        assert len(rows) > 5, f"{color} cannot be seen"
        return columns.mean() / len(picture), rows.mean() / len(picture)

    (head_x, head_y), (nose_x, nose_y), (hand_x, hand_y) = map(centre, [RED, GREEN, BLUE])
    assert head_y < 0.4 < hand_y
    assert abs(nose_x - head_x) < 0.03 and abs(nose_y - head_y) < 0.1
    assert hand_x > head_x + 0.15


def write_with_harmonics(splats, harmonics, path):
    """A PLY as the training tools write it, with `harmonics` [N, 3, K] as f_rest."""
    write_ply(splats, path)
    vertices = read_elements(path)["vertex"]
    table = {name: vertices[name] for name in vertices.dtype.names}
    table |= {f"f_rest_{i}": column for i, column in enumerate(harmonics.flatten(1).T.numpy())}
    write_elements({"vertex": table_of(table)}, path)


def covariances(splats):
    axes = rotations(splats.quats) * splats.log_scales.exp()[:, None]
    return axes @ axes.mT


def psnr(first, second):
    """Between two pictures of bytes."""
    return -10 * np.log10(np.mean((first / 255 - second / 255) ** 2) + 1e-12)
