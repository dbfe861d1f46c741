"""The PLY container: named tables of numbers, here numpy's structured arrays."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from numpy import ndarray

from mind2matter.errors import InputError

# Each type has a C name and a sized name, which numpy knows too.
TYPES = {
    "char": "int8",
    "uchar": "uint8",
    "short": "int16",
    "ushort": "uint16",
    "int": "int32",
    "uint": "uint32",
    "float": "float32",
    "double": "float64",
}
BYTE_ORDERS: dict[str, Literal["<", ">", "="]] = {
    "binary_little_endian": "<",
    "binary_big_endian": ">",
    "ascii": "=",
}
MAX_HEADER_LINES = 10_000


def write_elements(elements: Mapping[str, ndarray], path: Path) -> None:
    names = {sized: name for name, sized in TYPES.items()}
    header = ["ply", "format binary_little_endian 1.0"]
    for element, table in elements.items():
        header.append(f"element {element} {len(table)}")
        header += [f"property {names[table[name].dtype.name]} {name}" for name in columns(table)]
    with path.open("wb") as file:
        file.write("\n".join([*header, "end_header\n"]).encode())
        for table in elements.values():
            file.write(table.astype(table.dtype.newbyteorder("<")).tobytes())


def read_elements(path: Path) -> dict[str, ndarray]:
    with path.open("rb") as file:
        try:
            encoding, layouts = _read_header(file)
            return {
                element: _read_table(file, encoding, element, count, properties)
                for element, (count, properties) in layouts.items()
            }
        except ValueError as error:
            raise unreadable(path, str(error)) from error


def table_of(named: Mapping[str, ndarray]) -> ndarray:
    row = [(name, column.dtype) for name, column in named.items()]
    return np.rec.fromarrays(named.values(), row)


def columns(table: ndarray) -> tuple[str, ...]:
    return table.dtype.names or ()


def unreadable(path: Path, cause: str) -> InputError:
    return InputError(
        "unreadable_ply",
        f"cannot read {path}: {cause}. Give a Gaussian-splat PLY, plain or compressed.",
    )


Properties = list[tuple[str, str]]  # name and type


def _read_header(file: BinaryIO) -> tuple[str, dict[str, tuple[int, Properties]]]:
    if file.readline(5).strip() != b"ply":
        raise ValueError("it does not start with 'ply'")
    encoding = ""
    layouts: dict[str, tuple[int, Properties]] = {}
    properties: Properties = []
    for line in islice(file, MAX_HEADER_LINES):
        match line.decode("latin-1").split():
            case ["end_header"] if encoding:
                return encoding, layouts
            case ["format", name, _] if name in BYTE_ORDERS:
                encoding = name
            case ["element", name, count] if count.isdecimal():
                properties = []
                layouts[name] = int(count), properties
            case ["property", "list", *_]:
                properties.append(("", "list"))
            case ["property", kind, name] if TYPES.get(kind, kind) in TYPES.values():
                properties.append((name, TYPES.get(kind, kind)))
            case [] | ["comment" | "obj_info", *_]:
                pass
            case _:
                raise ValueError(f"its header has the line {line[:60]!r}")
    raise ValueError("its header has no end")


def _read_table(
    file: BinaryIO, encoding: str, element: str, count: int, properties: Properties
) -> ndarray:
    if not count or not properties:  # some tools declare faces and write none
        return np.empty(0, [])
    if ("", "list") in properties:
        raise ValueError(f"it is a mesh, with {count} of {element!r}")
    row = np.dtype(properties).newbyteorder(BYTE_ORDERS[encoding])
    if encoding == "ascii":
        table = np.loadtxt(islice(file, count), row, ndmin=1)
    else:
        left = Path(file.name).stat().st_size - file.tell()
        table = np.fromfile(file, row, min(count, left // row.itemsize))
    if len(table) < count:
        raise ValueError(f"it is cut short, after {len(table)} of {count} {element!r} rows")
    return table
