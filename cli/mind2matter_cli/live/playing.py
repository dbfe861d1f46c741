"""Play a recording as a headset and a stimulus program would stream it."""

import time
from types import ModuleType
from typing import Any
from uuid import uuid4

import numpy as np

from mind2matter.eeg.recordings.recording import ContinuousRecording

PUSH_SECONDS = 0.05
LINGER_SECONDS = 2  # closing an outlet drops what it has not yet sent


class Player:
    """Two streams, which can be found from now on: `name`, and `name`-markers."""

    def __init__(self, lsl: ModuleType, recording: ContinuousRecording, name: str) -> None:
        self._clock = lsl.local_clock
        self._recording = recording
        source = uuid4().hex  # or a listener would carry on into the next replay
        channels = recording.channels
        eeg = lsl.StreamInfo(name, "EEG", len(channels), recording.sfreq, "float32", source)
        eeg.set_channel_names(channels)
        eeg.set_channel_types("eeg")
        eeg.set_channel_units("a.u." if recording.given_unit == "a.u." else "microvolts")
        markers = lsl.StreamInfo(f"{name}-markers", "Markers", 1, 0, "string", f"{source}-markers")
        self._eeg: Any = lsl.StreamOutlet(eeg)
        self._markers: Any = lsl.StreamOutlet(markers)

    def await_listener(self) -> None:
        while not self._eeg.wait_for_consumers(0.2):  # briefly, or Ctrl-C would go unheard
            pass

    def play(self, speed: float) -> None:
        """The timestamps keep the recording's own pace at any speed, so epochs are the same."""
        recording, start = self._recording, self._clock()
        samples = recording.data.shape[1]
        step = max(round(PUSH_SECONDS * speed * recording.sfreq), 1)
        for first in range(0, samples, step):
            rows = np.arange(first, min(first + step, samples))
            time.sleep(max(start + rows[-1] / recording.sfreq / speed - self._clock(), 0))
            for event in range(*np.searchsorted(recording.onsets, [first, first + step])):
                onset = start + recording.onsets[event] / recording.sfreq
                self._markers.push_sample([str(recording.codes[event])], onset)
            values, stamps = recording.data.T[rows], start + rows / recording.sfreq
            if len(rows) > 1:
                self._eeg.push_chunk(np.ascontiguousarray(values), stamps)
            else:  # MNE-LSL warns of a chunk of one
                self._eeg.push_sample(values[0], stamps[0])
        time.sleep(LINGER_SECONDS)
