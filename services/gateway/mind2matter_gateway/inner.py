"""The gateway's calls to the inner services. aiohttp costs a fraction of httpx's time for each."""

from collections.abc import Mapping
from typing import Any, Self

import aiohttp
from pydantic import BaseModel

from mind2matter import rest
from mind2matter.settings import Settings

TIMEOUT = aiohttp.ClientTimeout(total=rest.TIMEOUT.read, sock_connect=rest.TIMEOUT.connect)
NAMES = "encoder", "captioner", "layout"


class InnerServices:
    """Open it with `async with`. It ignores any proxy in the environment, which would see EEG."""

    def __init__(self, settings: Settings) -> None:
        self._urls = {
            name: str(rest.parse_url(name, getattr(settings, f"{name}_url"))).rstrip("/")
            for name in NAMES
        }
        self._secret = settings.secret

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # or slow captions would hold up decoding
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=rest.bearer(self._secret),
            timeout=TIMEOUT,
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._session.close()

    async def get(self, name: str, path: str, seconds: float | None = None) -> bytes:
        timeout = aiohttp.ClientTimeout(seconds) if seconds else TIMEOUT
        return await self._call(name, "GET", path, {}, timeout=timeout)

    async def post(self, name: str, path: str, body: BaseModel | bytes | aiohttp.FormData) -> bytes:
        """Bytes are JSON."""
        data = body.model_dump_json().encode() if isinstance(body, BaseModel) else body
        headers = rest.JSON if isinstance(data, bytes) else {}
        return await self._call(name, "POST", path, headers, data=data)

    async def _call(
        self, name: str, method: str, path: str, headers: Mapping[str, str], **options: Any
    ) -> bytes:
        url, headers = self._urls[name], {**headers, **rest.job_header()}
        try:
            async with self._session.request(
                method, url + path, headers=headers, **options
            ) as reply:
                body = await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise rest.unreachable(name, url, error) from error
        if not reply.ok:
            raise rest.failure(name, url, reply.status, reply.headers, body)
        return body
