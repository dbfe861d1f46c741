"""Refuse a body that is too large before reading it, and keep the others in memory."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_JSON_BYTES = 256 * 2**20
MAX_UPLOAD_BYTES = 2**30
# Parsing costs up to 100 bytes for a value of two, so their number has a limit of its own.
MAX_JSON_VALUES = 12_000_000
MAX_JSON_LISTS = 1_000_000
MAX_JSON_FIELDS = 10_000

EEG_PATHS = {"/decode", "/reconstruct", "/inspect", "/encode", "/encode-file"}
MAX_OTHER_BYTES = 2**20

# Uploads are raw EEG, which must not reach a disk. Starlette spools those over this size.
MultiPartParser.spool_max_size = MAX_UPLOAD_BYTES


def is_upload(headers: Headers) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/form-data")


class BodyLimit:
    """Unlike Starlette's own limit, which answers in plain text, this goes through our handlers."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        size = values = lists = fields = 0

        async def receive_within_limit() -> Message:
            nonlocal size, values, lists, fields
            headers = Headers(scope=scope)
            if headers.get("content-encoding", "identity").lower() != "identity":
                raise HTTPException(415, "send the body without a Content-Encoding")
            limit = MAX_UPLOAD_BYTES if is_upload(headers) else MAX_JSON_BYTES
            limit = limit if scope["path"] in EEG_PATHS else MAX_OTHER_BYTES
            _check(int(headers.get("content-length", 0)), limit, "bytes")
            message = await receive()
            chunk = message.get("body", b"")
            _check(size := size + len(chunk), limit, "bytes")
            if not is_upload(headers):
                _check(values := values + _count(chunk, b","), MAX_JSON_VALUES, "values")
                _check(lists := lists + _count(chunk, b"[{"), MAX_JSON_LISTS, "lists")
                _check(fields := fields + _count(chunk, b":"), MAX_JSON_FIELDS, "fields")
            return message

        await self.app(scope, receive_within_limit, send)


def _count(chunk: bytes, characters: bytes) -> int:
    return sum(chunk.count(one) for one in characters if one in chunk)  # `in` is many times faster


def _check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        advice = "send fewer epochs or a shorter recording; a file holds more than JSON does"
        raise HTTPException(413, f"the body has over {limit:,} {unit}: {advice}")
