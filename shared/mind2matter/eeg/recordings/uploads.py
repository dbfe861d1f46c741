"""Read uploaded recordings without letting raw EEG reach a disk."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from mind2matter.eeg.recordings.files import COMPANIONS, needs_path, read_recording
from mind2matter.eeg.recordings.reading import parsing
from mind2matter.eeg.recordings.recording import Recording
from mind2matter.errors import InputError, UnavailableError

MEMORY_FOLDER = Path("/dev/shm")


def read_uploads(
    files: Sequence[tuple[str, bytes]],
    *,
    unit: str | None = None,
    sfreq: float | None = None,
    folder: Path = MEMORY_FOLDER,
) -> Recording:
    """One recording from its files' names and contents: a main file and its companions.

    MNE's readers want paths, so its formats lie in the memory-backed `folder` while they are read.
    """
    contents = {_plain_name(name): content for name, content in files}
    main = [name for name in contents if Path(name).suffix.lower() not in COMPANIONS]
    if len(main) > 1 or not 0 < len(contents) == len(files):
        raise InputError(
            "several_recordings",
            f"file holds {len(main)} recordings in {len(files)} files; send one recording, with "
            "each of its companion files once.",
        )
    path = Path([*main, *contents][0])
    if not needs_path(path):
        return read_recording(path, unit=unit, sfreq=sfreq, content=contents[path.name])
    if path.suffix.lower() == ".set":
        _refuse_hdf5(path, contents[path.name])
    with _unpacked(contents, folder) as own:
        return read_recording(own / path, unit=unit, sfreq=sfreq)


def _plain_name(given: str) -> str:
    name = PureWindowsPath(given).name  # drops the folders of either system
    if not name.isprintable() or not name.strip(".") or len(name.encode()) > 255:
        raise InputError("bad_file_name", "file needs a plain name, such as run1.fif.")
    return name


def _refuse_hdf5(path: Path, content: bytes) -> None:
    """An HDF5 file can take its contents from any other file of the machine that reads it."""
    from scipy.io.matlab import matfile_version  # slow to load

    with parsing(path):
        if matfile_version(io.BytesIO(content))[0] == 2:
            raise InputError(
                "unknown_format",
                f"{path.name} is in MATLAB's 7.3 format, which a server does not open. Save it in "
                "EEGLAB with pop_saveset(EEG, 'version', '7'), or send its epochs as arrays.",
            )


@contextmanager
def _unpacked(contents: dict[str, bytes], folder: Path) -> Iterator[Path]:
    from mind2matter.scratch import scratch_folder  # POSIX only, and clients import this package

    if not folder.is_dir():
        raise UnavailableError(
            "no_upload_folder",
            f"This format is read from a memory-backed folder, and the server has no {folder}. Set "
            "MIND2MATTER_UPLOAD_DIR to one, such as a RAM disk, or send NumPy, CSV or XDF.",
        )
    with scratch_folder(folder) as own:
        try:
            for file, content in contents.items():
                (own / file).write_bytes(content)
        except OSError as error:
            raise UnavailableError(
                "no_upload_folder",
                f"The server cannot hold the upload in {folder}: {error.strerror}.",
            ) from None
        yield own
