"""Stretches of EEG around stimuli, as recorded."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mind2matter.eeg.units import MICROVOLTS, HeldUnit, Unit, held_unit, parse_unit
from mind2matter.errors import InputError

MAX_SFREQ = 50_000.0


@dataclass(frozen=True)
class Epochs:
    """Unfiltered epochs of one length. NaN marks a bad sample."""

    data: np.ndarray = field(repr=False)  # float32 [epochs, channels, samples], in `unit`
    channels: tuple[str, ...]
    sfreq: float
    tmin: float  # seconds from stimulus onset to the first sample
    unit: HeldUnit = "uV"
    given_unit: Unit = "uV"  # what the source claimed, so that a refusal can name a better one

    def __len__(self) -> int:
        return len(self.data)

    @property
    def times(self) -> np.ndarray:
        return self.tmin + np.arange(self.data.shape[-1]) / self.sfreq

    def take(self, rows: np.ndarray | slice) -> "Epochs":
        return replace(self, data=self.data[rows])


def from_array(data: Any, channels: Sequence[str], sfreq: float, unit: str, tmin: float) -> Epochs:
    """Epochs from numbers shaped epochs × channels × samples, or channels × samples."""
    given = parse_unit(unit)
    check_rate(sfreq)
    if not math.isfinite(tmin):
        raise InputError("bad_tmin", f"tmin is {tmin}; give the first sample's time in seconds.")
    try:
        floats = isinstance(data, np.ndarray) and data.dtype == np.float32
        values = np.asarray(data, dtype=np.float32 if floats else np.float64)
    except (ValueError, TypeError):
        raise InputError(
            "ragged_epochs",
            "epochs is ragged or holds something other than numbers: every epoch needs the same "
            "channels, and every channel the same number of samples.",
        ) from None
    _check_shape(values.shape, len(channels))
    values = to_microvolts(values.reshape(-1, *values.shape[-2:]), given)
    return Epochs(values, tuple(channels), float(sfreq), float(tmin), held_unit(given), given)


def to_microvolts(values: np.ndarray, unit: Unit) -> np.ndarray:
    """Float32 microvolts. What overflows is infinite, and so counts as a bad sample."""
    with np.errstate(over="ignore"):
        return np.multiply(values, MICROVOLTS[unit], out=np.empty(values.shape, np.float32))


def check_rate(sfreq: float) -> None:
    if not 0 < sfreq <= MAX_SFREQ:
        raise InputError(
            "bad_sfreq", f"sfreq is {sfreq:g}; give the rate in Hz, up to {MAX_SFREQ:g}."
        )


def _check_shape(shape: tuple[int, ...], channels: int) -> None:
    described = f"epochs has shape {' × '.join(map(str, shape)) or 'of one number'}"
    wanted = "Send epochs × channels × samples, or one epoch as channels × samples."
    if len(shape) not in (2, 3) or 0 in shape:
        raise InputError("bad_shape", f"{described}. {wanted}")
    if shape[-2] == channels:
        return
    if shape[-1] == channels:
        raise InputError(
            "transposed_epochs",
            f"{described}, which looks transposed: the {channels} channels come last. {wanted}",
        )
    raise InputError(
        "channel_count",
        f"{described}, with {shape[-2]} rows in each epoch, but channels has {channels} names: "
        f"a name or a row is missing, or the data is transposed. {wanted}",
    )
