"""FIF, EDF, BDF, BrainVision, EEGLAB and BIDS, through MNE."""

import re
import threading
import warnings
from pathlib import Path
from typing import Any

import mne
import numpy as np
from mne._fiff.open import _get_next_fname, fiff_open
from mne._fiff.tree import dir_tree_find
from mne.io.constants import FIFF

from mind2matter.eeg.epochs import to_microvolts
from mind2matter.eeg.events import event_code
from mind2matter.eeg.recordings import reading
from mind2matter.eeg.recordings.blocks import check_fif
from mind2matter.eeg.recordings.companions import companions, eeglab_header
from mind2matter.eeg.recordings.limits import check_size
from mind2matter.eeg.recordings.recording import (
    SIMULATED,
    ContinuousRecording,
    EpochedRecording,
    Recording,
)
from mind2matter.eeg.units import Unit, find_unit
from mind2matter.errors import InputError

# MNE reads what is left of a truncated file, and only warns.
_TRUNCATION_WARNINGS = {
    "Number of records from the header does not match": "it is shorter than its header says",
    "Invalid tag with only": "it ends in the middle of a block",
}
_BREAK = re.compile(r"bad|edge|boundary$|new segment", re.IGNORECASE)
_CAPTURING_WARNINGS = threading.Lock()  # the warning filters belong to the whole process


def read(path: Path, unit: Unit | None) -> Recording:
    with (
        _CAPTURING_WARNINGS,
        warnings.catch_warnings(record=True) as caught,
        mne.use_log_level("warning"),
        reading.parsing(path),
    ):
        warnings.simplefilter("always")
        others = companions(path)
        source, numbers = _open(path, others)
        for start, evidence in _TRUNCATION_WARNINGS.items():
            if any(str(warning.message).startswith(start) for warning in caught):
                raise reading.truncated(path, evidence)
        epochs = len(source.events) if isinstance(source, mne.BaseEpochs) else 1
        samples = len(source.times) if isinstance(source, mne.BaseEpochs) else source.n_times
        stored = sum(file.stat().st_size for file in [path, *others])
        check_size(path.name, epochs * len(source.ch_names) * int(samples), stored)
        aliases = {str(number): event_code(name) for name, number in numbers.items()}
        if isinstance(source, mne.BaseEpochs):
            return _from_epochs(path, source, aliases)
        return _from_raw(path, source, unit, aliases)


def _open(path: Path, others: list[Path]) -> tuple[Any, dict[str, int]]:
    """MNE's Raw or Epochs, and the trigger numbers of named events where the file has them."""
    suffix = path.suffix.lower()
    if suffix == ".set" and (header := eeglab_header(path))["trials"] > 1:
        return _open_eeglab_epochs(path, header), {}
    if suffix == ".fif" and _holds_epochs(path):
        epochs = mne.read_epochs(path, proj=False)
        return epochs, epochs.event_id
    if path.absolute().match("eeg/sub-*_eeg.*"):
        import mne_bids  # slow to load

        bids_path = mne_bids.get_bids_path_from_fname(path.absolute(), check=False)
        raw, numbers = mne_bids.read_raw_bids(bids_path, return_event_dict=True)
        made_up = set(numbers.values()) == set(range(len(numbers)))  # for want of a value column
        return raw, {} if made_up else numbers
    if suffix == ".vhdr":  # whatever else MNE might make of the header, it opens only these two
        files = {"data_fname": others[0].name, "marker_fname": others[1].name}
        return mne.io.read_raw_brainvision(path, overrides=files), {}
    return mne.io.read_raw(path), {}


def _holds_epochs(path: Path) -> bool:
    """A large FIF file is split in parts, each naming the next: those must lie beside it."""
    parts: list[Path] = []
    part: Path | None = path.absolute()
    while part:
        if part.parent != path.absolute().parent or part in parts or not part.is_file():
            raise InputError(
                "missing_companion",
                f"{path.name} continues in a file that is not beside it. Keep its parts together.",
            )
        parts.append(part)
        check_fif(part)
        file, tree, _ = fiff_open(part)
        with file:
            part = _get_next_fname(file, part, tree)
    return bool(dir_tree_find(tree, FIFF.FIFFB_MNE_EPOCHS))


def _open_eeglab_epochs(path: Path, header: dict[str, Any]) -> Any:
    """MNE would name an epoch after all the events in it; its stimulus is the one at time zero."""
    listing = header["epoch"]
    names = [
        event_code(np.atleast_1d(types)[np.abs(np.atleast_1d(latencies)).argmin()])
        for types, latencies in zip(listing["eventtype"], listing["eventlatency"], strict=True)
    ]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    events = np.array([(row, 0, numbers[name]) for row, name in enumerate(names)])
    return mne.read_epochs_eeglab(path, events, numbers)


def _from_epochs(path: Path, epochs: Any, aliases: dict[str, str]) -> Recording:
    picks = _eeg_picks(path, epochs.info)
    names = {number: name for name, number in epochs.event_id.items()}
    return EpochedRecording(
        **_described(path, epochs.info, picks),
        data=to_microvolts(epochs.get_data(picks), "V"),
        given_unit="V",
        codes=np.array([event_code(names[number]) for number in epochs.events[:, 2]], dtype=str),
        aliases=aliases,
        tmin=float(epochs.tmin),
    )


def _from_raw(path: Path, raw: Any, unit: Unit | None, aliases: dict[str, str]) -> Recording:
    picks = _eeg_picks(path, raw.info)
    # MNE gives volts, but takes an EDF or BDF signal that states no unit as it stands.
    stated = path.suffix.lower() not in (".edf", ".bdf") or any(
        find_unit(raw._orig_units.get(raw.ch_names[pick], "")) for pick in picks
    )
    unit = reading.choose_unit(path, "V" if stated else None, unit)
    data = to_microvolts(raw.get_data(picks), unit)

    events = []
    for note in raw.annotations:
        exact = (note["onset"] - raw.first_time) * raw.info["sfreq"]
        onset = round(exact)
        if not _BREAK.match(note["description"]):
            events.append((exact, event_code(note["description"])))
        elif onset > 0 or note["description"].lower().startswith("bad"):
            # A boundary's duration is that of the data cut out, which is no longer there.
            seconds = note["duration"] if note["description"].lower() != "boundary" else 0
            data[:, onset : onset + max(round(seconds * raw.info["sfreq"]), 1)] = np.nan
    # Exporters often write one event both ways, under two names or one.
    annotated = {round(onset): code for onset, code in events}
    named: dict[str, set[str]] = {}
    for onset, code in _triggers(raw):
        twins = [annotated[near] for near in (onset, onset - 1, onset + 1) if near in annotated]
        if twins:
            named.setdefault(code, set()).add(twins[0])
        else:
            events.append((onset, code))
    events.sort()
    return ContinuousRecording(
        **_described(path, raw.info, picks),
        data=data,
        given_unit=unit,
        onsets=np.array([onset for onset, _ in events], dtype=float),
        codes=np.array([code for _, code in events], dtype=str),
        aliases={code: names.pop() for code, names in named.items() if len(names) == 1} | aliases,
    )


def _triggers(raw: Any) -> list[tuple[int, str]]:
    if "stim" not in raw:
        return []
    # Above its sixteen trigger lines, BioSemi reports the state of the amplifier.
    mask = 0xFFFF if "Status" in raw.ch_names else None
    events = mne.find_events(raw, consecutive=True, shortest_event=1, mask=mask)
    return [(int(sample - raw.first_samp), str(code)) for sample, _, code in events]


def _eeg_picks(path: Path, info: Any) -> list[int]:
    typed = set(mne.pick_types(info, eeg=True, exclude="bads"))
    return reading.eeg_rows(
        path, [name if row in typed else "" for row, name in enumerate(info["ch_names"])]
    )


def _described(path: Path, info: Any, picks: list[int]) -> dict[str, Any]:
    return {
        "name": path.name,
        "channels": tuple(info["ch_names"][pick] for pick in picks),
        "sfreq": float(info["sfreq"]),
        "simulated": (info["description"] or "").startswith(SIMULATED),
    }
