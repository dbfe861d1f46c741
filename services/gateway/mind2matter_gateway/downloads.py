"""Send a stored file, or the part of it that a video player asks for."""

import mimetypes
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, cast

from fastapi import Response
from fastapi.responses import FileResponse, StreamingResponse

from mind2matter.jobs.store import FolderStore, Store

if TYPE_CHECKING:
    from mind2matter.jobs.bucket import BucketStore

PRIVATE = {"Cache-Control": "private, no-cache"}  # a shared cache would outlive a deletion
CHUNK_BYTES = 2**18


def download(store: Store, name: str, byte_range: str | None) -> Response:
    """A bucket's files pass through the gateway, so the bucket stays on the private network."""
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    if isinstance(store, FolderStore):
        return FileResponse(store.path(name), headers=PRIVATE, media_type=media_type)
    found = cast("BucketStore", store).fetch(name, byte_range)
    headers = PRIVATE | {"Accept-Ranges": "bytes", "Content-Length": str(found["ContentLength"])}
    if part := found.get("ContentRange"):
        headers["Content-Range"] = part
    return StreamingResponse(_chunks(found["Body"]), 206 if part else 200, headers, media_type)


def _chunks(body: Any) -> Iterator[bytes]:
    with closing(body):
        yield from body.iter_chunks(CHUNK_BYTES)
