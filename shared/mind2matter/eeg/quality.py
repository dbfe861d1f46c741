"""Signal quality: what is wrong with a recording, in words that say what to do next time."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.recordings import Recording
from mind2matter.eeg.units import check_amplitude
from mind2matter.errors import InputError

NOISY = 100.0  # µV in a typical second; EEG with blinks has a third of that
BELOW_MAINS = 45.0  # Hz
FEW_MARKERS = 30  # a run with fewer says nothing that chance could not

State = Literal["good", "noisy", "flat", "missing"]


@dataclass(frozen=True)
class ChannelQuality:
    """One channel, judged second by second."""

    name: str
    amplitude: float  # the standard deviation of the median second
    bad_share: float  # of seconds that are noisy, flat or hold NaN
    state: State


@dataclass(frozen=True)
class Fault:
    """Something wrong with a recording. Nothing should be learnt from one with a fatal fault."""

    code: str
    message: str
    fatal: bool


def assess_channels(recording: Recording) -> list[ChannelQuality]:
    limit = np.inf if recording.given_unit == "a.u." else NOISY
    qualities = []
    for name, signal in zip(recording.channels, np.moveaxis(recording.data, -2, 0), strict=True):
        length = max(min(signal.shape[-1], round(recording.sfreq)), 1)
        seconds = signal[..., : signal.shape[-1] // length * length].reshape(-1, length)
        with np.errstate(invalid="ignore"):
            amplitudes = _amplitudes(seconds, recording.sfreq)
        whole = amplitudes[np.isfinite(amplitudes)]
        typical = float(np.median(whole)) if len(whole) else 0.0
        state: State = "noisy" if typical > limit else "good" if typical else "flat"
        good_share = float(np.mean((amplitudes > 0) & (amplitudes <= limit)))
        qualities.append(
            ChannelQuality(name, typical, 1 - good_share, state if len(whole) else "missing")
        )
    return qualities


def live_channels(recording: Recording) -> list[str]:
    """The channels that carry a signal. A reference electrode is flat, and is not among them."""
    return [q.name for q in assess_channels(recording) if q.state in ("good", "noisy")]


def find_faults(recording: Recording, codes: Collection[str] | None = None) -> list[Fault]:
    """Faults of the signal, and of the markers among `codes` (None: all; empty: skip them)."""
    faults = _signal_faults(recording)
    count = len(recording.find(codes)[0])
    if (codes is None or codes) and count < FEW_MARKERS:
        cause = "The recording stopped early, or the marker stream was lost."
        if len(recording.codes) >= FEW_MARKERS:
            cause = "Its other markers are of events that were not asked for."
        message = (
            f"{recording.name} has too few markers: {count} in {recording.duration:.0f} s "
            f"(its events: {recording.describe_events()}), where a run needs {FEW_MARKERS} or "
            f"more. {cause}"
        )
        faults.append(Fault("few_markers", message, fatal=False))
    return faults


def check_recording(recording: Recording, codes: Collection[str] | None = None) -> list[str]:
    """Refuse a recording with a fatal fault; otherwise return what its user should be told."""
    faults = find_faults(recording, codes)
    messages = [fault.message for fault in faults]
    if any(fault.fatal for fault in faults):
        raise InputError(faults[0].code, " ".join(messages))
    return messages


def _amplitudes(seconds: np.ndarray, sfreq: float) -> np.ndarray:
    """Each row's standard deviation without mains hum, which preprocessing removes anyway."""
    length = seconds.shape[1]
    spectra = np.fft.rfft(seconds - seconds[:, :1])[:, 1 : int(BELOW_MAINS * length / sfreq) + 1]
    return np.sqrt(2) * np.linalg.norm(spectra, axis=1) / length


def _signal_faults(recording: Recording) -> list[Fault]:
    qualities = assess_channels(recording)
    live = [q for q in qualities if q.state in ("good", "noisy")]
    if not live:
        return [Fault("flat_channel", f"Every channel of {recording.name} is flat or NaN.", True)]
    try:
        check_amplitude(float(np.median([q.amplitude for q in live])), recording.given_unit)
    except InputError as error:
        return [Fault(error.code, f"{recording.name}: {error}", fatal=True)]

    faults = []
    if noisy := [q for q in live if q.state == "noisy"]:
        amplitudes = listed(f"{q.name} {q.amplitude:.0f} µV" for q in noisy)
        message = (
            f"{recording.name} has loose electrodes: the amplitude of a typical second is "
            f"{amplitudes}, where good contact gives under {NOISY:.0f}. Refit them."
        )
        faults.append(Fault("loose_electrodes", message, fatal=2 * len(noisy) >= len(live)))
    if dead := [q.name for q in qualities if q not in live]:
        message = f"{recording.name} has no signal on {listed(dead)}."
        faults.append(Fault("flat_channel", message, fatal=False))
    return faults
