"""FIF, EDF, BDF, BrainVision, EEGLAB and BIDS, through MNE."""

import re
import threading
import warnings
from pathlib import Path
from typing import Any

import mne
import numpy as np

from mind2matter.eeg.epochs import to_microvolts
from mind2matter.eeg.events import event_code
from mind2matter.eeg.recordings import reading
from mind2matter.eeg.recordings.companions import companions, eeglab_header
from mind2matter.eeg.recordings.recording import (
    SIMULATED,
    ContinuousRecording,
    EpochedRecording,
    Recording,
)
from mind2matter.eeg.units import Unit, find_unit

# MNE reads what is left of a truncated file, and only warns.
_TRUNCATION_WARNINGS = {
    "Number of records from the header does not match": "it is shorter than its header says",
    "Invalid tag with only": "it ends in the middle of a block",
}
_BREAK = re.compile(r"bad|edge|boundary$|new segment", re.IGNORECASE)
_CAPTURING_WARNINGS = threading.Lock()  # the warning filters belong to the whole process


def read(path: Path, unit: Unit | None, sfreq: float | None) -> Recording:
    with (
        _CAPTURING_WARNINGS,
        warnings.catch_warnings(record=True) as caught,
        mne.use_log_level("warning"),
        reading.parsing(path),
    ):
        warnings.simplefilter("always")
        source = _open(path)
        for start, evidence in _TRUNCATION_WARNINGS.items():
            if any(str(warning.message).startswith(start) for warning in caught):
                raise reading.truncated(path, evidence)
        if isinstance(source, mne.BaseEpochs):
            return _from_epochs(path, source)
        return _from_raw(path, source, unit)


def _open(path: Path) -> Any:
    suffix = path.suffix.lower()
    companions(path)
    if suffix == ".set" and eeglab_header(path)["trials"] > 1:
        return mne.read_epochs_eeglab(path)
    if suffix == ".fif" and mne.what(path) == "epochs":
        return mne.read_epochs(path, proj=False)
    if path.absolute().match("eeg/sub-*_eeg.*"):
        import mne_bids  # slow to load

        bids_path = mne_bids.get_bids_path_from_fname(path.absolute(), check=False)
        return mne_bids.read_raw_bids(bids_path)
    return mne.io.read_raw(path)


def _from_epochs(path: Path, epochs: Any) -> Recording:
    picks = _eeg_picks(path, epochs.info)
    names = {number: name for name, number in epochs.event_id.items()}
    # A FIF file's numbers are the triggers that were sent; for EEGLAB, MNE makes them up.
    numbered = names if path.suffix.lower() == ".fif" else {}
    return EpochedRecording(
        **_described(path, epochs.info, picks),
        data=to_microvolts(epochs.get_data(picks), "V"),
        given_unit="V",
        codes=np.array([event_code(names[number]) for number in epochs.events[:, 2]], dtype=str),
        aliases={str(number): name for number, name in numbered.items()},
        tmin=float(epochs.tmin),
    )


def _from_raw(path: Path, raw: Any, unit: Unit | None) -> Recording:
    reading.check_size(path, len(raw.ch_names) * raw.n_times)
    picks = _eeg_picks(path, raw.info)
    # MNE gives volts, but takes an EDF or BDF signal that states no unit as it stands.
    stated = path.suffix.lower() not in (".edf", ".bdf") or any(
        find_unit(raw._orig_units.get(raw.ch_names[pick], "")) for pick in picks
    )
    unit = reading.choose_unit(path, "V" if stated else None, unit)
    data = to_microvolts(raw.get_data(picks), unit)

    events = []
    for note in raw.annotations:
        onset = round((note["onset"] - raw.first_time) * raw.info["sfreq"])
        if not _BREAK.match(note["description"]):
            events.append((onset, event_code(note["description"])))
        elif onset > 0 or note["description"].lower().startswith("bad"):
            # A boundary's duration is that of the data cut out, which is no longer there.
            seconds = note["duration"] if note["description"].lower() != "boundary" else 0
            data[:, onset : onset + max(round(seconds * raw.info["sfreq"]), 1)] = np.nan
    # Exporters often write one event both ways, under two names or one.
    annotated = dict(events)
    aliases: dict[str, set[str]] = {}
    for onset, code in _triggers(raw):
        twins = [annotated[near] for near in (onset, onset - 1, onset + 1) if near in annotated]
        if twins:
            aliases.setdefault(code, set()).add(twins[0])
        else:
            events.append((onset, code))
    events.sort()
    return ContinuousRecording(
        **_described(path, raw.info, picks),
        data=data,
        given_unit=unit,
        onsets=np.array([onset for onset, _ in events], dtype=int),
        codes=np.array([code for _, code in events], dtype=str),
        aliases={code: names.pop() for code, names in aliases.items() if len(names) == 1},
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
