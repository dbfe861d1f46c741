"""One run of EEG with its events, whatever file it came from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mind2matter.eeg.channels import listed
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.events import event_key
from mind2matter.eeg.interpolation import interpolate
from mind2matter.eeg.recordings.limits import check_events, check_overlap
from mind2matter.eeg.units import Unit, held_unit
from mind2matter.errors import InputError

SIMULATED = "Simulated EEG"  # how the description in a simulated file starts
# Seconds. Tables round onsets to a millisecond; an error much larger moves a single trial's result.
ON_A_SAMPLE = 0.0005


@dataclass(frozen=True, kw_only=True)
class Recording(ABC):
    """A run. Its data is float32 microvolts, or arbitrary units where `given_unit` is a.u."""

    name: str
    data: np.ndarray = field(repr=False)
    channels: tuple[str, ...]
    sfreq: float
    given_unit: Unit
    codes: np.ndarray  # str [events], in order of time
    aliases: dict[str, str] = field(default_factory=dict)  # other names for codes
    simulated: bool = False

    def __post_init__(self) -> None:
        check_events(self.name, len(self.codes))

    @property
    def events(self) -> dict[str, int]:
        """How often each code occurs."""
        counts = Counter(self.codes.tolist())
        return dict(sorted(counts.items(), key=lambda item: (len(item[0]), item[0])))

    @property
    def duration(self) -> float:
        return self.data.size / len(self.channels) / self.sfreq

    def describe_events(self) -> str:
        return listed(f"{code} (×{count})" for code, count in self.events.items()) or "none"

    def find(self, codes: Collection[str] | None) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the events among `codes` (None: all), and the code that each matched."""
        present = self.events
        asked = {event_key(code): str(code) for code in (present if codes is None else codes)}
        for alias, code in self.aliases.items():
            if event_key(alias) in asked and alias not in present:
                asked.setdefault(event_key(code), asked[event_key(alias)])
        kinds, places = np.unique(self.codes, return_inverse=True)
        matched = np.array([asked.get(event_key(kind), "") for kind in kinds], dtype=str)[places]
        return np.flatnonzero(matched != ""), matched[matched != ""]

    def cut(
        self, codes: Collection[str] | None, tmin: float, tmax: float, latency: float = 0.0
    ) -> tuple[Epochs, np.ndarray]:
        """Epochs around the events among `codes`, in order of time, and the code of each.

        The stimulus comes `latency` seconds after its marker. Samples that the recording lacks
        are NaN, so `preprocess` leaves those epochs out and they can be counted.
        """
        positions, matched = self.find(codes)
        if not len(positions):
            wanted = "event" if codes is None else f"event {listed(map(str, codes))}"
            raise InputError(
                "no_events", f"{self.name} has no {wanted}. Its events: {self.describe_events()}."
            )
        data, start = self._around(positions, tmin + latency, tmax + latency)
        return self._epochs(data, start - latency), matched

    @abstractmethod
    def cut_at_random(
        self, count: int, tmin: float, tmax: float, rng: np.random.Generator
    ) -> Epochs:
        """Windows that are locked to no stimulus."""

    @abstractmethod
    def cut_windows(self, seconds: float) -> Epochs:
        """The whole recording as adjacent windows from 0 to `seconds`, ignoring its events."""

    @abstractmethod
    def _around(self, positions: np.ndarray, tmin: float, tmax: float) -> tuple[np.ndarray, float]:
        """Data [events, channels, samples], and the time of its first sample."""

    def _epochs(self, data: np.ndarray, tmin: float) -> Epochs:
        unit = self.given_unit
        return Epochs(data, self.channels, self.sfreq, tmin, held_unit(unit), unit)


@dataclass(frozen=True, kw_only=True)
class ContinuousRecording(Recording):
    """Data is [channels, samples]."""

    onsets: np.ndarray  # [events], in samples; an annotation may lie between two

    def cut_at_random(
        self, count: int, tmin: float, tmax: float, rng: np.random.Generator
    ) -> Epochs:
        first, last = round(tmin * self.sfreq), round(tmax * self.sfreq)
        windows = self._windows(last - first + 1)
        return self._epochs(windows[rng.integers(len(windows), size=count)], first / self.sfreq)

    def cut_windows(self, seconds: float) -> Epochs:
        samples = max(round(seconds * self.sfreq), 1)
        return self._epochs(self._windows(samples)[::samples].copy(), 0.0)

    def _around(self, positions: np.ndarray, tmin: float, tmax: float) -> tuple[np.ndarray, float]:
        first, last = round(tmin * self.sfreq), round(tmax * self.sfreq)
        windows = self._windows(last - first + 1)
        check_overlap(self.name, len(positions), windows[0].size, self.data.size)
        exact = self.onsets[positions] + first
        starts = np.round(exact).astype(int)
        data = windows[starts.clip(0, len(windows) - 1)]
        for row in np.flatnonzero(np.abs(exact - starts) > ON_A_SAMPLE * self.sfreq):
            data[row] = interpolate(self.data, exact[row], data.shape[-1])
        data[(starts < 0) | (starts >= len(windows))] = np.nan
        return data, first / self.sfreq

    def _windows(self, samples: int) -> np.ndarray:
        if samples > self.data.shape[1]:
            raise InputError(
                "window_too_short",
                f"{self.name} is too short: it lasts {self.duration:.2f} s, and one window needs "
                f"{samples / self.sfreq:.2f} s.",
            )
        return sliding_window_view(self.data, samples, axis=1).swapaxes(0, 1)


@dataclass(frozen=True, kw_only=True)
class EpochedRecording(Recording):
    """Data is [events, channels, samples], already cut by another tool."""

    tmin: float

    def cut_at_random(
        self, count: int, tmin: float, tmax: float, rng: np.random.Generator
    ) -> Epochs:
        # What lay between the epochs is lost. A window at a random place on an epoch and its mirror
        # images is as smooth as real EEG, and as little locked to the stimulus.
        samples = self.data.shape[-1]
        period = 2 * (samples - 1)
        steps = np.arange(round((tmax - tmin) * self.sfreq) + 1)
        places = (rng.integers(period, size=(count, 1, 1)) + steps) % period
        epochs = self.data[rng.integers(len(self.data), size=count)]
        return self._epochs(
            np.take_along_axis(epochs, np.minimum(places, period - places), 2), tmin
        )

    def cut_windows(self, seconds: float) -> Epochs:
        raise InputError(
            "already_epoched", f"{self.name} is already cut into epochs; select them by event."
        )

    def _around(self, positions: np.ndarray, tmin: float, tmax: float) -> tuple[np.ndarray, float]:
        return self.data[positions], self.tmin
