"""Fitted parts are dataclasses of arrays and of other such parts; safetensors wants a flat dict."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_type_hints

import numpy as np

Tensors = dict[str, np.ndarray]
Part = TypeVar("Part")


def flatten(part: Any, prefix: str) -> Tensors:
    """Every array of `part`, under a dotted name."""
    if not is_dataclass(part):
        return {prefix: np.array(part, np.float32, order="C")}
    tensors: Tensors = {}
    for field in fields(part):
        tensors |= flatten(getattr(part, field.name), f"{prefix}.{field.name}")
    return tensors


def restore(kind: type[Part], tensors: Tensors, prefix: str) -> Part:
    """The inverse of `flatten`. It removes what it reads, so the caller can refuse leftovers."""
    if not is_dataclass(kind):
        value: Any = tensors.pop(prefix)
        return value.item() if kind is float else value
    hints = get_type_hints(kind)
    return kind(
        **{f.name: restore(hints[f.name], tensors, f"{prefix}.{f.name}") for f in fields(kind)}
    )
