"""From epochs as recorded to a model's input. Training and serving both call `preprocess`."""

import numpy as np

from mind2matter.eeg.channels import listed, match_channels
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.filtering import window_filter
from mind2matter.eeg.spec import InputSpec
from mind2matter.eeg.units import check_amplitude
from mind2matter.errors import InputError


def preprocess(epochs: Epochs, spec: InputSpec) -> np.ndarray:
    """Float32 [kept epochs, spec channels, spec samples], each epoch computed alone.

    An epoch with a bad sample or a flat channel is left out; none left is an error.
    """
    return preprocess_kept(epochs, spec)[0]


def preprocess_kept(epochs: Epochs, spec: InputSpec) -> tuple[np.ndarray, np.ndarray]:
    """`preprocess`, and a mask of the epochs that it kept, to keep labels in step."""
    _check_fit(epochs, spec)
    rows = match_channels(tuple(epochs.channels), spec.channels)
    inside, matrix = window_filter(spec, epochs.sfreq, epochs.tmin, epochs.data.shape[-1])
    windows = epochs.data[..., inside].take(rows, 1).astype(np.float32, copy=False)

    with np.errstate(invalid="ignore", over="ignore"):
        offsets = windows.mean(-1, keepdims=True, dtype=np.float64).astype(np.float32)
        windows -= offsets
        amplitudes = np.sqrt(np.einsum("ecs,ecs->ec", windows, windows, dtype=np.float64))
    amplitudes /= np.sqrt(windows.shape[-1])
    kept = _usable(amplitudes, offsets[..., 0], epochs, spec)
    if not kept.all():
        windows = windows[kept]
    _check_distinct(windows[0], spec)

    if spec.band is None:
        windows += offsets[kept]
    filtered = (windows.reshape(-1, len(matrix)) @ matrix).reshape(len(windows), len(rows), -1)
    if spec.reference == "average":
        filtered -= filtered.mean(1, keepdims=True)
    return filtered, kept


def _check_fit(epochs: Epochs, spec: InputSpec) -> None:
    if not len(epochs):
        raise InputError("no_epochs", "epochs is empty; send at least one.")
    if epochs.unit != spec.unit:
        wanted = "V, mV or uV" if spec.unit == "uV" else "a.u., preprocessed as its dataset was"
        raise InputError(
            "wrong_unit", f"unit is {epochs.given_unit!r}, but this model takes {wanted}."
        )
    slowest = 2 * spec.band[1] if spec.band else spec.sfreq
    if epochs.sfreq < slowest:
        raise InputError(
            "rate_too_low", f"sfreq is {epochs.sfreq:g} Hz; this model needs {slowest:g} or more."
        )
    # Tools round a window's ends to samples in different ways.
    slack = max(2 / epochs.sfreq, 0.01)
    samples = epochs.data.shape[-1]
    tmax = epochs.tmin + (samples - 1) / epochs.sfreq
    if epochs.tmin > spec.tmin + slack or tmax < spec.tmax - slack:
        raise InputError(
            "window_too_short",
            f"The window is too short: {samples} samples at sfreq {epochs.sfreq:g} from tmin "
            f"{epochs.tmin:g} cover {epochs.tmin:.3f} to {tmax:.3f} s, but the model needs "
            f"{spec.tmin:g} to {spec.tmax:g} s around the stimulus.",
        )


def _usable(
    amplitudes: np.ndarray, offsets: np.ndarray, epochs: Epochs, spec: InputSpec
) -> np.ndarray:
    """Which epochs are whole and alive, from each channel's standard deviation and mean [E, C]."""
    spoiled = ~np.isfinite(amplitudes)
    flat = ~spoiled & (amplitudes <= 1e-6 * np.abs(offsets))  # float32 rounding, and no more
    if (alive := ~spoiled & ~flat).any():
        typical = float(np.median(amplitudes[alive]))
        check_amplitude(typical, epochs.given_unit)
        flat |= amplitudes < 1e-3 * typical
    kept = ~(spoiled | flat).any(1)
    if kept.any():
        return kept

    names = np.array(spec.channels)
    causes = [
        f"{cause} in {listed(names[bad.any(0)])}"
        for cause, bad in [("a flat signal", flat), ("NaN or infinite values", spoiled)]
        if bad.any()
    ]
    raise InputError(
        "flat_channel" if flat.any() else "no_usable_epochs",
        f"epochs: none of the {len(kept)} is usable, because of {' and '.join(causes)}. "
        "The model needs a signal on every channel; check those electrodes.",
    )


def _check_distinct(epoch: np.ndarray, spec: InputSpec) -> None:
    seen: dict[bytes, str] = {}
    for name, signal in zip(spec.channels, epoch, strict=True):
        if (twin := seen.setdefault(signal.tobytes(), name)) != name:
            raise InputError(
                "doubled_channel",
                f"epochs: {twin} and {name} hold the same samples, so one channel is doubled. "
                "Send each electrode's own signal.",
            )
