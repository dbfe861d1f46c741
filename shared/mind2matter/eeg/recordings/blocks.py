"""Walk a binary file's blocks before its library does, which would trust every size and link."""

import io
import struct
import zlib
from pathlib import Path
from xml.etree import ElementTree

from mind2matter.eeg.recordings.limits import VALUE_BYTES, check_size
from mind2matter.eeg.recordings.reading import truncated

_FIF_TAG = struct.Struct(">iiii")  # kind, type, size, next
_MAT_HEADER, _MAT_COMPRESSED = 128, 15
_XDF_HEADER, _XDF_SAMPLES = 2, 3
_PIECE = 2**14  # compressed bytes, which inflate to at most a thousand times as many


def check_fif(path: Path) -> None:
    """Each tag must lead to a later one; MNE would follow a loop for ever."""
    place = 0
    with path.open("rb") as file:
        while len(header := file.read(_FIF_TAG.size)) == _FIF_TAG.size:
            _, _, size, following = _FIF_TAG.unpack(header)
            if following < 0:
                return
            following = following or place + _FIF_TAG.size + size
            if following <= place:
                raise ValueError("a tag leads backwards")
            place = file.seek(following)


def check_mat(path: Path) -> None:
    """Inflate the compressed variables of a MATLAB 7 file piece by piece, keeping nothing."""
    inflated = 0
    with path.open("rb") as file:
        order = "<" if file.read(_MAT_HEADER).endswith(b"IM") else ">"
        while len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}II", tag)
            end, stream = file.tell() + size, zlib.decompressobj()
            while kind == _MAT_COMPRESSED and (piece := file.read(min(_PIECE, end - file.tell()))):
                inflated += len(stream.decompress(piece))
                check_size(path.name, inflated // VALUE_BYTES, file.tell())
            file.seek(end + (not size))


def check_xdf(path: Path, content: bytes) -> None:
    """No chunk may be cut short, or count more values than it has bytes."""
    file, channels = io.BytesIO(content), {}
    if file.read(4) != b"XDF:":
        raise ValueError("no XDF signature")
    while file.tell() < len(content):
        size = _xdf_number(file)
        if len(chunk := file.read(size)) < size:
            raise truncated(path, "it ends in the middle of a chunk")
        (kind,), stream, body = struct.unpack("<H", chunk[:2]), chunk[2:6], chunk[6:]
        if kind == _XDF_HEADER:
            header = ElementTree.fromstring(body.decode(errors="replace"))
            channels[stream] = int(header.findtext("channel_count", ""))
            check_size(path.name, channels[stream], len(content))
        elif kind == _XDF_SAMPLES and _xdf_number(io.BytesIO(body)) * (channels[stream] + 1) > size:
            raise ValueError("a chunk counts more samples than it holds")


def _xdf_number(file: io.BytesIO) -> int:
    """An integer after the count of its bytes."""
    return int.from_bytes(file.read(file.read(1)[0]), "little")
