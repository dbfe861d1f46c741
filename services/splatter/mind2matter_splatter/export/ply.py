"""The Gaussian-splat PLY that viewers load."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy import ndarray
from numpy.lib.recfunctions import structured_to_unstructured
from torch import Tensor

from mind2matter_splatter.export import compact
from mind2matter_splatter.export.elements import columns, read_elements, unreadable, write_elements
from mind2matter_splatter.export.harmonics import CONSTANT, COUNTS
from mind2matter_splatter.export.stored import to_store, turned_over
from mind2matter_splatter.splats import Splats

logger = logging.getLogger(__name__)

PROPERTIES = [
    *["x", "y", "z"],
    *["f_dc_0", "f_dc_1", "f_dc_2"],
    "opacity",
    *["scale_0", "scale_1", "scale_2"],
    *["rot_0", "rot_1", "rot_2", "rot_3"],
]
LOG_LIMIT = 30.0  # stands in for an infinite logit, or the log of a zero scale


def write_ply(splats: Splats, path: Path) -> None:
    """Write `splats` in their order, turned to Y down. Nothing is written if they are unsound."""
    splats = to_store(splats)
    f_dc = (splats.colors - 0.5) / CONSTANT
    table = torch.column_stack([splats.means, f_dc, splats.logits, splats.log_scales, splats.quats])
    row = np.dtype([(name, np.float32) for name in PROPERTIES])
    write_elements({"vertex": table.numpy().view(row)[:, 0]}, path)


def read_ply(path: Path) -> Splats:
    """The splats of a plain or compressed PLY, turned to Y up."""
    return read_ply_with_harmonics(path)[0]


def read_ply_with_harmonics(path: Path) -> tuple[Splats, Tensor]:
    """Also gives how their colours change with the view: [N, 3, K], where K may be 0."""
    elements = read_elements(path)
    try:
        if not len(elements.get("vertex", ())):
            raise ValueError("it holds no splats")
        if "chunk" in elements:
            splats = compact.unpack(elements)
            harmonics = _harmonics(elements.get("sh", elements["vertex"]), len(splats))
            harmonics = (harmonics + 0.5) / 32 - 4  # stored as bytes
        else:
            splats = _plain(elements["vertex"])
            harmonics = _harmonics(elements["vertex"], len(splats))
    except (KeyError, ValueError) as error:
        raise unreadable(path, str(error)) from error

    splats = replace(
        splats,
        logits=splats.logits.clamp(-LOG_LIMIT, LOG_LIMIT),
        log_scales=splats.log_scales.clamp(min=-LOG_LIMIT),
    )
    sound = torch.column_stack([*splats.tensors(), harmonics.flatten(1)]).isfinite().all(1)
    if not sound.any():
        raise unreadable(path, "none of its splats is finite")
    if not sound.all():
        logger.warning("%s: left out %d splats that are not finite", path, (~sound).sum())
    return turned_over(splats.take(sound)), harmonics[sound]


def _plain(vertices: ndarray) -> Splats:
    if missing := [name for name in PROPERTIES if name not in columns(vertices)]:
        raise ValueError(f"its points lack {', '.join(missing)}")
    means, f_dc, logits, log_scales, quats = _floats(vertices, PROPERTIES).split([3, 3, 1, 3, 4], 1)
    return Splats(means, quats, log_scales, logits[:, 0], 0.5 + CONSTANT * f_dc)


def _harmonics(table: ndarray, splats: int) -> Tensor:
    count = sum(name.startswith("f_rest_") for name in columns(table))
    if not count:
        return torch.empty(splats, 3, 0)
    if count / 3 not in COUNTS or len(table) != splats:
        raise ValueError(f"it has {len(table)} rows of {count} f_rest, not {splats} of 9, 24 or 45")
    return _floats(table, [f"f_rest_{i}" for i in range(count)]).view(splats, 3, -1)


def _floats(table: ndarray, names: list[str]) -> Tensor:
    return torch.from_numpy(structured_to_unstructured(table[names], np.float32, copy=True))
