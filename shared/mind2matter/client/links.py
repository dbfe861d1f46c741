"""The way to a server, with or without an event loop.

The client's logic is written once, as coroutines that await nothing but a link. A plain `Link`
blocks where an `AsyncLink` suspends, so over it `finish` runs any of them in a single step.
"""

import os
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import anyio
import httpx
from pydantic import TypeAdapter, ValidationError

from mind2matter.errors import InputError, UnavailableError
from mind2matter.rest import Service, bearer, checked, reaching

T = TypeVar("T")

DEFAULT_URL = "http://127.0.0.1:8000"
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60  # seconds before another try; each pause doubles the last
PASSING = {429, 502, 503, 504}  # statuses that another try may not meet


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that never suspends. It needs no loop, so it works inside one."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value
    raise RuntimeError("a coroutine suspended on a blocking link")


class Link:
    """Sends requests, and repeats those that meet a passing failure."""

    def __init__(self, url: str | None, api_key: str | None, retries: int) -> None:
        self.url = url or os.environ.get("MIND2MATTER_URL") or DEFAULT_URL
        self.http = Service("server", self.url).http
        self._authorization = bearer(_clean(api_key or os.environ.get("MIND2MATTER_API_KEY", "")))
        self._retries = retries

    async def call(self, method: str, path: str, **parts: Any) -> httpx.Response:
        """The request must be safe to repeat."""
        request = self.http.build_request(method, path, **parts)
        request.headers.update(self._authorization)
        return await self._persist(request)

    async def ask(self, kind: type[T], method: str, path: str, **parts: Any) -> T:
        """`call`, and read the reply as a `kind`."""
        reply = await self.call(method, path, **parts)
        try:
            return TypeAdapter(kind).validate_json(reply.content, extra="ignore")
        except ValidationError:
            message = f"{reply.url} answered, but not as a Mind2Matter server does"
            raise UnavailableError("unexpected_reply", message) from None

    async def download(self, url: str) -> bytes:
        """Without the key: a file's URL is signed, and may lead to a store on another host."""
        return (await self._persist(self.http.build_request("GET", url))).content

    async def _persist(self, request: httpx.Request) -> httpx.Response:
        for pause in (FIRST_PAUSE * 2**attempt for attempt in range(self._retries)):
            try:
                reply = await self._send(request)
            except httpx.TransportError:
                pass
            else:
                asked = reply.headers.get("retry-after", "")
                pause = int(asked) if asked.isdecimal() else pause
                if reply.status_code not in PASSING or pause > LONGEST_PAUSE:
                    return checked("server", reply)
            await self.sleep(min(pause, LONGEST_PAUSE))
        with reaching("server", self.http.base_url):
            return checked("server", await self._send(request))

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return self.http.send(request)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def offload(self, work: Callable[[], T]) -> T:
        """Do something that would hold up an event loop."""
        return work()

    async def close(self) -> None:
        self.http.close()


class AsyncLink(Link):
    """A `Link` that leaves the event loop free while it waits."""

    def __init__(self, url: str | None, api_key: str | None, retries: int) -> None:
        super().__init__(url, api_key, retries)
        # Naming the transport keeps a proxy in the environment from seeing EEG.
        self._async_http = httpx.AsyncClient(transport=httpx.AsyncHTTPTransport())

    async def _send(self, request: httpx.Request) -> httpx.Response:
        return await self._async_http.send(request)

    async def sleep(self, seconds: float) -> None:
        await anyio.sleep(seconds)

    async def offload(self, work: Callable[[], T]) -> T:
        return await anyio.to_thread.run_sync(work)

    async def close(self) -> None:
        await super().close()
        await self._async_http.aclose()


def _clean(key: str) -> str:
    key = key.strip()  # one that was read from a file ends in a newline
    if not (key.isascii() and key.isprintable()):  # httpx's own complaint would quote it
        raise InputError("bad_key", "the API key has a character that no key has; copy it again")
    return key
