"""Read uploaded recordings without letting raw EEG reach a disk."""

import tempfile
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from mind2matter.eeg.recordings.files import COMPANIONS, read_recording
from mind2matter.eeg.recordings.recording import Recording
from mind2matter.errors import InputError

# MNE's readers want paths. Linux keeps this folder in memory; other systems have no such folder.
MEMORY_FOLDER = Path("/dev/shm")


def read_uploads(
    files: Sequence[tuple[str, bytes]], *, unit: str | None = None, sfreq: float | None = None
) -> Recording:
    """One recording from its files' names and contents: a main file and its companions."""
    names = [PureWindowsPath(name).name for name, _ in files]  # drops folders of either system
    for name in names:
        if not name.isprintable() or not name.strip(".") or len(name.encode()) > 255:
            raise InputError("bad_file_name", "file needs a plain name, such as run1.fif.")
    main = [name for name in names if Path(name).suffix.lower() not in COMPANIONS] or names[:1]
    if len(main) != 1 or len(set(names)) < len(names):
        raise InputError(
            "several_recordings",
            f"file holds {len(main)} recordings in {len(names)} files; send one recording, with "
            "each of its companion files once.",
        )
    parent = MEMORY_FOLDER if MEMORY_FOLDER.is_dir() else None
    with tempfile.TemporaryDirectory(prefix="mind2matter-", dir=parent) as folder:
        for name, (_, content) in zip(names, files, strict=True):
            Path(folder, name).write_bytes(content)
        return read_recording(Path(folder, main[0]), unit=unit, sfreq=sfreq)
