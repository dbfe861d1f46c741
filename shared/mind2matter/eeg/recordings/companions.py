"""Headers that point to other files: those must lie beside them, and be whole."""

import re
from pathlib import Path
from typing import Any

from mind2matter.eeg.recordings.blocks import check_mat
from mind2matter.eeg.recordings.reading import parsing, truncated
from mind2matter.errors import InputError

_BYTES = {"INT_16": 2, "INT_32": 4, "IEEE_FLOAT_32": 4}


def companions(path: Path) -> list[Path]:
    """The other files of a recording. One that is missing or truncated is an error."""
    find = {".vhdr": _brainvision, ".set": _eeglab}.get(path.suffix.lower())
    with parsing(path):
        return find(path) if find else []


def eeglab_header(path: Path) -> dict[str, Any]:
    from pymatreader import read_mat  # slow to load

    check_mat(path)
    fields = read_mat(path, variable_names=["EEG", "data", "trials", "nbchan", "pnts", "epoch"])
    fields = fields.get("EEG", fields)
    return fields.get("EEG", fields)  # MNE looks two levels down


def _brainvision(path: Path) -> list[Path]:
    text = path.read_text(encoding="latin-1")
    header: dict[str, str] = {}
    for key, value in re.findall(r"^[ \t]*(\w+)[ \t]*[=:](.*)$", text, re.MULTILINE):
        header.setdefault(key.lower(), value.strip())
        if key.lower() in ("datafile", "markerfile"):
            _check_name(path, value.strip())
    data = _beside(path, header["datafile"])
    markers = _beside(path, header["markerfile"])
    if header.get("dataformat", "").upper() != "BINARY":
        return [data, markers]

    frame = _BYTES[header["binaryformat"]] * int(header["numberofchannels"])
    samples, spare = divmod(data.stat().st_size, frame)
    positions = re.findall(r"^Mk\d+=[^,]*,[^,]*,(\d+)", markers.read_text("latin-1"), re.M)
    if spare or samples < int(header.get("datapoints", 0)):
        raise truncated(data, f"it is shorter than {path.name} says")
    if max(map(int, positions), default=0) > samples + 1:
        raise truncated(data, "it ends before its last marker")
    return [data, markers]


def _eeglab(path: Path) -> list[Path]:
    header = eeglab_header(path)
    if not isinstance(name := header["data"], str):
        return []
    _check_name(path, name)
    data = _beside(path, name, ".fdt")
    if data.stat().st_size < 4 * header["nbchan"] * header["pnts"] * header["trials"]:
        raise truncated(data, f"it is shorter than {path.name} says")
    return [data]


def _check_name(header: Path, name: str) -> None:
    if re.search(r"[/\\]", name):
        raise InputError(
            "missing_companion",
            f"{header.name} points to a file in another folder. Keep a recording's files together.",
        )


def _beside(header: Path, name: str, renamed_suffix: str | None = None) -> Path:
    # A name that is not ASCII was read as Latin-1, whatever it was written in.
    names = {name.encode("latin-1", "replace"), name.encode()}
    candidates = [path for path in header.parent.iterdir() if path.name.encode() in names]
    if renamed_suffix:  # MNE finds a data file that was renamed with its header
        candidates.append(header.with_suffix(renamed_suffix))
    for path in candidates:
        if path.is_file():
            return path
    raise InputError(
        "missing_companion",
        f"{header.name} needs its companion file {name[:100]}, which is missing. Put it in the "
        "same folder, or upload it as a further file.",
    )
