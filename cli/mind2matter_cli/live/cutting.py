"""Cut epochs from samples and onsets as they arrive."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from mind2matter.eeg.interpolation import REACH, interpolate
from mind2matter.eeg.recordings.reading import spoil_gaps
from mind2matter.errors import InputError

HISTORY_SECONDS = 60  # a marker may come this much later than its EEG
FIT_SECONDS = 5  # of timestamps before an epoch, over which their jitter averages out
OTHER_CLOCK_SECONDS = 600  # no delay puts a marker this far from the EEG


class Cutter:
    """Epochs of `tmin` to `tmax` seconds around onsets, which are on the clock of the samples."""

    def __init__(self, channels: int, sfreq: float, tmin: float, tmax: float) -> None:
        self._sfreq = sfreq
        self._first = round(tmin * sfreq)
        self._shape = channels, round(tmax * sfreq) - self._first + 1
        self.tmin = self._first / sfreq
        self._after = tmax + REACH / sfreq + 0.1  # the last term allows for jitter
        self._chunks: deque[tuple[np.ndarray, np.ndarray]] = deque()
        self._onsets: deque[float] = deque()

    def add_samples(self, values: np.ndarray, stamps: np.ndarray) -> None:
        """`values` is [channels, samples]."""
        self._chunks.append((values, stamps))

    def add_onset(self, time: float) -> None:
        self._onsets.append(time)

    def take(self) -> Iterator[np.ndarray]:
        """Each epoch that is now over, [channels, samples]. One that lacks samples is all NaN."""
        if not self._chunks:
            return
        oldest, newest = self._chunks[0][1][0], self._chunks[-1][1][-1]
        while self._onsets:
            _check_clocks(self._onsets[0], oldest, newest)
            if self._onsets[0] + self._after > newest:
                break
            yield self._cut(self._onsets.popleft())
        while self._chunks[0][1][-1] < newest - HISTORY_SECONDS:
            self._chunks.popleft()

    def _cut(self, onset: float) -> np.ndarray:
        values, stamps = self._unbroken_around(onset)
        length = self._shape[1]
        if len(stamps) >= length:
            # Timestamps jitter with each radio packet; the amplifier's own pace is steady.
            step, origin = np.polyfit(np.arange(len(stamps)), stamps - onset, 1)
            start = -origin / step + self._first
            if 0 <= round(start) <= len(stamps) - length:
                return interpolate(values, start, length).astype(np.float32)
        return np.full(self._shape, np.nan, np.float32)

    def _unbroken_around(self, onset: float) -> tuple[np.ndarray, np.ndarray]:
        """The samples near `onset` that no gap parts from it, and their timestamps."""
        since, until = onset + self.tmin - FIT_SECONDS, onset + self._after
        near = [chunk for chunk in self._chunks if chunk[1][-1] >= since and chunk[1][0] <= until]
        if not near:
            return np.empty(0), np.empty(0)
        values, stamps = (np.concatenate(parts, -1) for parts in zip(*near, strict=True))
        spoil_gaps(values, stamps, self._sfreq)
        lost = np.isnan(values).all(0)
        stretches = np.cumsum(lost)
        kept = (stretches == stretches[np.abs(stamps - onset).argmin()]) & ~lost
        kept &= (stamps >= since) & (stamps <= until)
        return values[:, kept], stamps[kept]


def _check_clocks(onset: float, oldest: float, newest: float) -> None:
    if (distance := max(oldest - onset, onset - newest)) > OTHER_CLOCK_SECONDS:
        raise InputError(
            "clocks_differ",
            f"a marker's timestamp lies {distance:,.0f} s from the EEG's. Both programs must stamp "
            "with LSL's local_clock(), and neither with the time of day.",
        )
