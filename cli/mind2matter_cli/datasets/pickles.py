"""Pickled datasets as plain data. Nothing that a file names is imported or called."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from mind2matter.eeg.recordings.reading import parsing
from mind2matter.errors import InputError

# Stand-ins for the NumPy functions that rebuild arrays, by name. None of them can run code.
_ARRAY_PARTS: dict[str, Any] = {
    "dtype": np.dtype,
    "ndarray": None,  # only ever an argument of _reconstruct
    "_reconstruct": lambda *_: np.empty(0),
    "_frombuffer": lambda data, dtype, shape, order: np.frombuffer(data, dtype).reshape(
        shape, order=order
    ),
    "scalar": lambda dtype, data: np.frombuffer(data, dtype)[0],
}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] != "numpy" or name not in _ARRAY_PARTS:
            raise _Forbidden(f"{module}.{name}")
        return _ARRAY_PARTS[name]


class _Forbidden(Exception):
    pass


def load_numpy_dict(path: Path) -> dict[str, Any]:
    """A dict of arrays, lists and text, as `numpy.save` or `pickle.dump` wrote it."""
    with path.open("rb") as file, parsing(path):
        if file.peek(6).startswith(np.lib.format.MAGIC_PREFIX):
            np.lib.format.read_magic(file)
            np.lib.format.read_array_header_1_0(file)
        try:
            content = _ArrayUnpickler(file).load()
        except _Forbidden as error:
            raise _refusal(path, f"asks to run {str(error)[:80]}") from None
        return dict(content.item() if isinstance(content, np.ndarray) else content)


def load_torch_dict(path: Path) -> dict[str, Any]:
    """A dict of tensors, lists and text, as `torch.save` wrote it."""
    import torch

    path.stat()  # so that a missing file is not reported as a damaged one
    with parsing(path):
        try:
            return dict(torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path)))
        except pickle.UnpicklingError:
            raise _refusal(path, "holds more than tensors, lists and text") from None


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(
        "pickled_file",
        f"{path.name} {cause}. A pickle can run code, so it was not loaded. "
        "Download the dataset's own file again.",
    )
