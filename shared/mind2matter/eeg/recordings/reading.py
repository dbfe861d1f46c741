"""What every reader must decide alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from mind2matter.eeg.channels import channel_key, is_eeg, listed
from mind2matter.eeg.units import Unit
from mind2matter.errors import InputError, Mind2MatterError

MUSE_CHANNELS = {"tp9", "af7", "af8", "tp10"}
MUSE_SFREQ = 256.0


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file into one message.

    The library's own text is dropped, because it may quote samples.
    """
    try:
        yield
    except (Mind2MatterError, PermissionError, ImportError):
        raise
    except Exception as error:
        raise InputError(
            "unreadable_file",
            f"{path.name} is truncated, damaged or not a {path.suffix} file "
            f"({type(error).__name__} while reading it). Copy or export it again.",
        ) from None


def truncated(path: Path, evidence: str) -> InputError:
    return InputError(
        "truncated_file", f"{path.name} is truncated: {evidence}. Copy or export it again."
    )


def unstated(path: Path, field: str) -> InputError:
    wanted = {"unit": "V, mV or uV", "sfreq": "the rate in Hz"}[field]
    return InputError(
        f"missing_{field}",
        f"{path.name} does not state its {field}. Give {field} (--{field}): {wanted}.",
    )


def eeg_rows(path: Path, names: Sequence[str]) -> list[int]:
    rows = [row for row, name in enumerate(names) if name and is_eeg(name)]
    if not rows:
        raise InputError("no_eeg", f"{path.name} has no EEG channel. It has: {listed(names)}.")
    return rows


def is_muse(channels: Sequence[str]) -> bool:
    return set(map(channel_key, channels)) >= MUSE_CHANNELS and len(channels) <= 5


def choose_unit(path: Path, stated: Unit | None, given: Unit | None) -> Unit:
    if unit := stated or given:
        return unit
    raise unstated(path, "unit")


def spoil_gaps(data: np.ndarray, times: np.ndarray, sfreq: float) -> None:
    """Mark the last sample before lost ones as bad, so that no epoch spans the gap."""
    tolerance = max(0.1, 3 / sfreq)  # seconds; Bluetooth packets jitter by up to 0.06
    data[:, np.flatnonzero(np.abs(np.diff(times)) > tolerance)] = np.nan
