"""Refuse a body that is too large before reading it, and keep the others in memory."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_JSON_BYTES = 256 * 2**20
MAX_UPLOAD_BYTES = 2**30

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
        headers = Headers(scope=scope)
        limit = MAX_UPLOAD_BYTES if is_upload(headers) else MAX_JSON_BYTES
        received = 0

        def check(size: int) -> None:
            if size > limit:
                advice = "send fewer epochs or a shorter recording"
                raise HTTPException(413, f"the body is over {limit // 2**20} MiB: {advice}")

        async def receive_within_limit() -> Message:
            nonlocal received
            check(int(headers.get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        await self.app(scope, receive_within_limit, send)
