"""Turn a headset's streams into epochs of one kind of event, or say why none come."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.events import event_key
from mind2matter.errors import InputError, UnavailableError
from mind2matter.schemas.decoding import ModelInfo
from mind2matter_cli.live.cutting import Cutter
from mind2matter_cli.live.inlets import EEGInlet, MarkerInlet

PULL_SECONDS = 0.02
STALL_SECONDS = 10  # time enough for a Bluetooth headset to reconnect


@dataclass
class EventChoice:
    """Which markers start an epoch. An event is a code, or one of the model's labels."""

    events: Sequence[str]
    labels: dict[str, str]  # by code
    seen: Counter[str] = field(default_factory=Counter)

    def admits(self, code: str) -> bool:
        self.seen[code] += 1
        if self.events:
            names = {event_key(code), event_key(self.labels.get(code, code))}
            return any(event_key(event) in names for event in self.events)
        if len(self.seen) > 1:
            raise InputError(
                "several_events",
                "the markers are of several kinds, and a scene is of one thing. "
                f"Choose with --event: {self.describe_seen()}.",
            )
        return True

    def describe_seen(self) -> str:
        return listed(f"{code} (×{count})" for code, count in sorted(self.seen.items())) or "none"


class Listener:
    """The model's epochs: one for each chosen marker or, without markers, back to back."""

    def __init__(
        self, model: ModelInfo, eeg: EEGInlet, markers: MarkerInlet | None, events: Sequence[str]
    ) -> None:
        spec = model.input
        self._eeg, self._markers = eeg, markers
        self._choice = EventChoice(events, model.events)
        self._window = spec.tmax - spec.tmin
        self._next_window: float | None = None
        window = spec.tmin + spec.latency, spec.tmax + spec.latency
        self._cutter = Cutter(len(spec.channels), eeg.sfreq, *window)
        self.tmin = self._cutter.tmin

    def epochs(self, patience: float) -> Iterator[np.ndarray]:
        """Endless, until the EEG stalls or no epoch comes for `patience` seconds."""
        stall = min(patience, STALL_SECONDS)
        last_samples = last_epoch = time.monotonic()
        while True:
            if self._pull():
                last_samples = time.monotonic()
            elif time.monotonic() - last_samples > stall:
                raise UnavailableError(
                    "stream_stalled",
                    f"the stream {self._eeg.name!r} has sent no EEG for {stall:g} s. "
                    "Check the headset's battery and connection, and its program.",
                )
            for epoch in self._cutter.take():
                yield epoch
                last_epoch = time.monotonic()
            if self._markers and last_samples - last_epoch > patience:
                wanted = f"marker {listed(self._choice.events)}".strip()
                raise UnavailableError(
                    "no_markers",
                    f"no {wanted} came from {self._markers.name!r} for {patience:g} s (seen: "
                    f"{self._choice.describe_seen()}). Check --event, or raise --timeout.",
                )
            time.sleep(PULL_SECONDS)

    def _pull(self) -> bool:
        """Whether any EEG came."""
        chunks = list(self._eeg.pull())
        for values, stamps in chunks:
            self._cutter.add_samples(values, stamps)
            if not self._markers:
                self._mark_windows(stamps)
        if self._markers:
            for onset, code in self._markers.pull(self._eeg):
                if self._choice.admits(code):
                    self._cutter.add_onset(onset)
        return bool(chunks)

    def _mark_windows(self, stamps: np.ndarray) -> None:
        for stamp in stamps:
            if self._next_window is None or stamp >= self._next_window:
                self._cutter.add_onset(stamp - self.tmin)
                self._next_window = stamp + self._window
