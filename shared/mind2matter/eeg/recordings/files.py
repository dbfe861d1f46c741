"""Find recordings, and choose each file's reader by its suffix."""

import importlib
import math
from collections.abc import Iterable
from pathlib import Path

from mind2matter.eeg.epochs import check_rate
from mind2matter.eeg.recordings.recording import Recording
from mind2matter.eeg.units import parse_unit
from mind2matter.errors import InputError

# Modules with a `read` function, imported on first use: MNE and pandas load slowly.
READERS = {
    ".fif": "mne_files",
    ".edf": "mne_files",
    ".bdf": "mne_files",
    ".vhdr": "mne_files",
    ".set": "mne_files",
    ".xdf": "xdf_files",
    ".csv": "csv_files",
    ".tsv": "csv_files",
    ".txt": "csv_files",
    ".npy": "numpy_files",
    ".npz": "numpy_files",
}
COMPANIONS = {".eeg": ".vhdr", ".dat": ".vhdr", ".vmrk": ".vhdr", ".fdt": ".set"}


def read_recording(
    path: Path | str,
    *,
    unit: str | None = None,
    sfreq: float | None = None,
    content: bytes | None = None,
) -> Recording:
    """Read one run. `unit` and `sfreq` are for files that don't state their own.

    `content` stands in for the file, unless its reader `needs_path`.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if content is None and not path.is_file():
        raise InputError("no_such_file", f"There is no file {path}.")
    if suffix in COMPANIONS:
        raise InputError(
            "missing_companion",
            f"{path.name} is only part of a recording; give its {COMPANIONS[suffix]} file.",
        )
    if suffix not in READERS:
        raise InputError(
            "unknown_format", f"{path.name} has no known format; use one of {', '.join(READERS)}."
        )
    if not (path.stat().st_size if content is None else len(content)):
        raise InputError("truncated_file", f"{path.name} is empty.")
    if sfreq is not None:
        check_rate(sfreq)

    reader = importlib.import_module(f"{__package__}.{READERS[suffix]}")
    given = parse_unit(unit) if unit else None
    recording: Recording = (
        reader.read(path, given)
        if needs_path(path)
        else reader.read(path, content or path.read_bytes(), given, sfreq)
    )
    check_rate(recording.sfreq)
    if sfreq and not math.isclose(sfreq, recording.sfreq, rel_tol=0.02):
        raise InputError(
            "wrong_sfreq",
            f"sfreq is {sfreq:g}, but {path.name} was recorded at {recording.sfreq:g} Hz. "
            "Leave sfreq out.",
        )
    return recording


def needs_path(path: Path) -> bool:
    return READERS.get(path.suffix.lower()) == "mne_files"


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The given files, and the recordings in the given folders, BIDS or plain."""
    found = []
    for path in paths:
        inside = _in_folder(path) if path.is_dir() else [path]
        if not inside:
            raise InputError(
                "no_recordings", f"{path} holds no recording ending in {', '.join(READERS)}."
            )
        found += inside
    return found


def _in_folder(folder: Path) -> list[Path]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in READERS
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    if (folder / "dataset_description.json").exists():
        files = [path for path in files if path.relative_to(folder).parts[0].startswith("sub-")]
    if bids := [path for path in files if path.match("eeg/sub-*_eeg.*")]:
        participants = sorted({path.name.split("_")[0] for path in bids})
        if len(participants) > 1:
            raise InputError(
                "several_participants",
                f"{folder} holds {len(participants)} participants, and a model is for one. "
                f"Give one of their folders, such as {folder / participants[0]}.",
            )
        return bids
    # Notes and stimulus tables lie beside recordings, and have the suffixes of text recordings.
    binary = [path for path in files if READERS[path.suffix.lower()] != "csv_files"]
    return binary or [path for path in files if path.suffix != ".txt" and path.stem != "stimuli"]
