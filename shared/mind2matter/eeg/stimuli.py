"""The stimulus table: what each event code showed."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from mind2matter.eeg.events import SCIENTIFIC, event_code, event_key
from mind2matter.eeg.tables import read_table
from mind2matter.errors import InputError

_SYNONYMS = {"code": "event", "eventcode": "event", "marker": "event", "stimfile": "image"}
# What a spreadsheet makes of a code: an error, a blank, or digits in groups that may be decimals.
_MANGLED_CODE = re.compile(r"#.*|nan|n/a|inf|\d{1,3}([., ]\d{3})+", re.IGNORECASE)


@dataclass(frozen=True)
class Stimulus:
    """One thing that was shown."""

    label: str
    caption: str | None = None
    image: Path | None = None
    mesh: Path | None = None  # its true shape, for the 3D scores of `evaluate`


def read_stimuli(path: Path) -> dict[str, Stimulus]:
    """Stimuli by event code, from columns event, label and optionally caption, image and mesh.

    Paths are relative to the table.
    """
    table = read_table(
        path.name, path.read_bytes(), lambda row, _: {"event", "label"} <= set(map(_column, row))
    )
    if table is None:
        raise InputError(
            "bad_stimuli",
            f"{path.name} needs a header with the columns event and label (caption, image and "
            "mesh are optional), and a row for each event code.",
        )
    columns = [_column(cell) for cell in table.header]
    for name in ("event", "label", "caption", "image", "mesh"):
        if columns.count(name) > 1:
            raise InputError("bad_stimuli", f"{path.name} has two {name} columns; keep one.")

    stimuli: dict[str, Stimulus] = {}
    codes: dict[str, str] = {}
    labels: dict[str, str] = {}
    for line, cells in table.rows():
        if cells[0].startswith("# ") or [_column(cell) for cell in cells] == columns:
            continue
        place = f"{path.name}, line {line}"
        if any("\n" in cell for cell in cells) and table.body.count('"') % 2:
            raise InputError("bad_stimuli", f"{place} ends a cell whose quote is never closed.")
        if any(cells[len(columns) :]):
            raise InputError(
                "bad_stimuli",
                f"{place} has more cells than the header. "
                f"Put quotes around a caption that holds {table.delimiter!r}.",
            )
        row = dict(zip(columns, cells, strict=False))
        if not row.get("event") or not row.get("label"):
            raise InputError("bad_stimuli", f"{place} needs both an event and a label.")
        event = _text(row["event"], place)
        if _MANGLED_CODE.fullmatch(event) or SCIENTIFIC.fullmatch(event_code(event)):
            raise InputError(
                "bad_stimuli",
                f"{place} has event {row['event']!r}; write the code as the recording has it, "
                "such as 1031.",
            )
        label = _text(row["label"], place)
        stimulus = Stimulus(
            labels.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label),
            _text(row.get("caption", ""), place) or None,
            _file(row.get("image"), path.parent, place),
            _file(row.get("mesh"), path.parent, place),
        )
        code = codes.setdefault(event_key(row["event"]), event_code(row["event"]))
        if stimuli.setdefault(code, stimulus) != stimulus:
            raise InputError(
                "bad_stimuli", f"{place} gives event {code} a second meaning; keep one row for it."
            )
    return stimuli


def _text(cell: str, place: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).rstrip("\0").split())
    if re.search(r"[\x00-\x1f]", text):
        raise InputError("bad_stimuli", f"{place} has a control character in {text!r}; delete it.")
    return text


def _column(cell: str) -> str:
    name = re.sub(r"[\W_]", "", cell.casefold())
    return _SYNONYMS.get(name, name)


def _file(cell: str | None, folder: Path, place: str) -> Path | None:
    if not cell:
        return None
    path = folder / cell.replace("\\", "/")
    if not path.is_file():
        raise InputError(
            "bad_stimuli", f"{place} names {cell!r}, but there is no such file beside the table."
        )
    return path
