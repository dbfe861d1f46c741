"""Find the streams of EEG and markers, and read them on the EEG's clock."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from mind2matter.eeg.channels import listed, match_channels
from mind2matter.eeg.events import event_code
from mind2matter.eeg.units import Unit, find_unit
from mind2matter.errors import InputError, UnavailableError

SEARCH_SECONDS = 1
TYPES = {"EEG": ("eeg",), "Markers": ("marker", "event")}  # how a stream's type may start
POWERS_OF_TEN: dict[str, Unit] = {"0": "V", "-3": "mV", "-6": "uV"}  # as MNE-LSL states units
FLAGS = {"EEG": "--stream", "Markers": "--markers"}


def find_stream(lsl: ModuleType, kind: str, name: str | None, patience: float) -> Any:
    """The stream of that name, or else the only one of that kind."""
    deadline = time.monotonic() + patience
    while True:
        seen = lsl.resolve_streams(SEARCH_SECONDS)
        found = [
            stream
            for stream in seen
            if (stream.name == name if name else stream.stype.casefold().startswith(TYPES[kind]))
        ]
        if len(found) == 1:
            return found[0]
        wanted = f"named {name!r}" if name else f"of type {kind}"
        names = listed(sorted(f"{stream.name} ({stream.stype})" for stream in found or seen))
        if found:  # they may be two people's
            advice = "give each its own name" if name else f"choose with {FLAGS[kind]}"
            raise InputError("several_streams", f"several streams are {wanted}: {names}; {advice}")
        if time.monotonic() > deadline:
            raise UnavailableError(
                "no_stream",
                f"no stream {wanted} appeared in {patience:g} s (seen: {names or 'none'}). Start "
                "its program or `mind2matter replay`; for another machine's stream add --network.",
            )


class Inlet:
    """An open stream."""

    def __init__(self, lsl: ModuleType, stream: Any, patience: float) -> None:
        self.name: str = stream.name
        self._patience = patience
        self._inlet = lsl.StreamInlet(stream)
        with self._answering():
            self._inlet.open_stream(patience)
            self._info = self._inlet.get_sinfo(patience)
        self.clock_offset()  # the first measurement is slow, and later ones run in the background

    def clock_offset(self) -> float:
        """Seconds to add to its timestamps to get this machine's."""
        with self._answering():
            return self._inlet.time_correction(self._patience)

    def _chunks(self) -> Iterator[tuple[Any, np.ndarray]]:
        """All that has arrived. Each chunk is overwritten by the next."""
        with self._answering():
            while len((chunk := self._inlet.pull_chunk())[1]):
                yield chunk

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            yield
        except (TimeoutError, RuntimeError):  # MNE-LSL's LostError is private
            message = f"the stream {self.name!r} was lost; check that its program is running"
            raise UnavailableError("stream_lost", message) from None


class EEGInlet(Inlet):
    """The channels of a stream that a model needs, in the model's order."""

    def __init__(
        self,
        lsl: ModuleType,
        stream: Any,
        patience: float,
        channels: Sequence[str],
        unit: Unit | None,
    ) -> None:
        if not stream.sfreq or stream.dtype == "string":
            message = f"the stream {stream.name!r} is not EEG: it has no numbers at a steady rate"
            raise InputError("no_eeg", message)
        super().__init__(lsl, stream, patience)
        self.sfreq: float = stream.sfreq
        names = [name or str(row + 1) for row, name in enumerate(self._each("names"))]
        try:
            self._rows = match_channels(tuple(names), tuple(channels))
        except InputError as error:
            message = f"the stream {self.name!r} has the wrong {error.message}"
            raise InputError(error.code, message) from None
        stated = self._each("units")[self._rows[0]]
        if not (unit := unit or find_unit(stated) or POWERS_OF_TEN.get(stated)):
            message = f"the stream {self.name!r} states no known unit; give --unit V, mV or uV"
            raise InputError("missing_unit", message)
        self.unit: Unit = unit

    def pull(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """New samples [channels, samples], and their timestamps."""
        for values, stamps in self._chunks():
            yield values.T[self._rows].astype(np.float32), stamps.copy()

    def _each(self, what: str) -> list[str]:
        """What the description says of each channel, or ''."""
        described = getattr(self._info, f"get_channel_{what}")() or []
        count = self._info.n_channels
        return [text or "" for text in [*described, *[""] * count][:count]]


class MarkerInlet(Inlet):
    """A stream of event codes."""

    def pull(self, eeg: EEGInlet) -> Iterator[tuple[float, str]]:
        """New markers: when each was sent, by the clock of `eeg`, and its code."""
        for values, stamps in self._chunks():
            # liblsl's own correction is renewed every 50 samples, which for markers is minutes.
            offset = self.clock_offset() - eeg.clock_offset()
            for value, stamp in zip(values, stamps, strict=True):
                if (code := event_code(value[0])) not in ("", "0"):  # those end a trigger
                    yield float(stamp) + offset, code


def open_streams(
    lsl: ModuleType,
    channels: Sequence[str],
    *,
    eeg_name: str | None,
    markers_name: str | None,
    with_markers: bool,
    unit: Unit | None,
    patience: float,
) -> tuple[EEGInlet, MarkerInlet | None]:
    stream, markers = find_stream(lsl, "EEG", eeg_name, patience), None
    if with_markers:  # before the EEG, since a replay starts when that is opened
        markers = MarkerInlet(lsl, find_stream(lsl, "Markers", markers_name, patience), patience)
    return EEGInlet(lsl, stream, patience, channels, unit), markers
