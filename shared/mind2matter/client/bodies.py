"""EEG in the forms that programs hold it, as the body of a request."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from pydantic import ValidationError

from mind2matter.eeg.units import Unit
from mind2matter.errors import InputError
from mind2matter.rest import as_body
from mind2matter.schemas.decoding import EpochsRequest
from mind2matter.schemas.jobs import ReconstructRequest, UploadFields
from mind2matter.validation import describe_faults

if TYPE_CHECKING:
    from typing import TypeAlias

    import mne
    from numpy.typing import ArrayLike

    EEG: TypeAlias = mne.BaseEpochs | mne.Evoked | ArrayLike | EpochsRequest | str | PathLike[str]

ARRAY_FIELDS = "channels", "sfreq", "unit", "tmin"
ONLY_EVENT = "1"  # of an archive whose epochs have no events


class Description(TypedDict, total=False):
    """What the EEG does not say of itself. An array needs the last four."""

    model: str | None  # where the server holds several
    event: str | int | None  # where a file or `mne.Epochs` holds several kinds
    channels: Sequence[str] | None
    sfreq: float | None
    unit: Unit | None
    tmin: float | None  # seconds from the marker to the first sample


@contextmanager
def validating() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:  # its own text would quote samples
        raise InputError("invalid_request", describe_faults(error.errors())) from None


def eeg_body(eeg: "EEG", options: dict[str, Any], files: ExitStack) -> dict[str, Any]:
    """The arguments with which httpx sends the EEG. What it opens is closed by `files`."""
    given = {name: value for name, value in options.items() if value is not None}
    if "event" in given:
        given["event"] = str(given["event"])
    with validating():
        if isinstance(eeg, EpochsRequest):
            return as_body(ReconstructRequest(**dict(eeg) | given))
        parts: list[tuple[str, Any]]
        if isinstance(eeg, str | PathLike):
            paths = recording_files(eeg)
            parts = [(path.name, files.enter_context(path.open("rb"))) for path in paths]
        else:
            arrays = _from_mne(eeg, given) if hasattr(eeg, "info") else _from_array(eeg, given)
            parts = [("epochs.npz", _archive(**arrays))]
            given["event"] = ONLY_EVENT
        fields = UploadFields(**given).model_dump(exclude_none=True)
    return {"data": fields, "files": [("file", part) for part in parts]}


def recording_files(name: str | PathLike[str]) -> list[Path]:
    """A recording's file, then those that belong to it."""
    from mind2matter.eeg.recordings import companions

    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError("no_such_file", f"There is no file {path}.")
    return [path, *companions(path)]


def _archive(data: Any, **described: Any) -> io.BytesIO:
    """As a file, which httpx sends in pieces; given bytes, it copies the rest after each write."""
    try:
        samples = np.array(data, np.float32, ndmin=3, copy=None)
    except (TypeError, ValueError):
        message = "the array is ragged or holds something other than numbers"
        raise InputError("ragged_epochs", message) from None
    archive = io.BytesIO()
    np.savez(archive, data=samples, **described)
    return archive


def _from_array(data: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Takes the array's description out of `given`."""
    if missing := [name for name in ARRAY_FIELDS if name not in given]:
        raise InputError("invalid_request", f"an array also needs {', '.join(missing)}")
    if "event" in given:
        raise InputError("invalid_request", "an array has no events; send the epochs of one thing")
    described = {name: given.pop(name) for name in ARRAY_FIELDS}
    return described | {"data": data, "channels": list(map(str, described["channels"]))}


def _from_mne(source: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The good EEG channels. The source is left as it was, loaded or not."""
    import mne

    if not isinstance(source, mne.BaseEpochs | mne.Evoked):
        message = f"cut the {type(source).__name__} into mne.Epochs, or give its file's path"
        raise InputError("invalid_request", message)
    if stated := [name for name in ARRAY_FIELDS if name in given]:
        raise InputError("invalid_request", f"MNE knows the {', '.join(stated)}; leave that out")
    picks = mne.pick_types(source.info, eeg=True, exclude="bads")
    if not len(picks):
        raise InputError("no_eeg", "no channel is of type 'eeg' and not marked bad")
    with mne.use_log_level("error"):
        if isinstance(source, mne.BaseEpochs):
            source = _one_kind(source, given.get("event"))
        data = source.get_data(picks)
    if not len(data):
        raise InputError("no_epochs", "MNE dropped every epoch; its `drop_log` says why")
    return {
        "data": data,
        "channels": [source.ch_names[pick] for pick in picks],
        "sfreq": source.info["sfreq"],
        "unit": "V",
        "tmin": source.times[0],
    }


def _one_kind(epochs: Any, event: str | None) -> Any:
    """A request's epochs are pooled, so two kinds go together only by a tag that the user names."""
    codes = epochs.events[:, 2]
    kinds = {name: code for name, code in epochs.event_id.items() if code in codes}
    if event is None and len(set(codes)) <= 1:
        return epochs if epochs.preload else epochs.copy()  # reading drops the rejected ones
    chosen = [code for name, code in kinds.items() if event in (name, str(code), *name.split("/"))]
    if not chosen:
        message = f"event: these epochs hold {', '.join(kinds) or 'none'}; choose one of them"
        raise InputError("choose_event", message + (f", not {event!r}" if event else ""))
    return epochs[np.isin(codes, chosen)]
