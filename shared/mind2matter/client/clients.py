"""The two clients, which differ only in their link."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from mind2matter.client.calls import Calls
from mind2matter.client.links import AsyncLink, Link, finish
from mind2matter.client.remote_jobs import AsyncRemoteJob, RemoteJob

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(
    call: Callable[Concatenate[Calls[RemoteJob], P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    @functools.wraps(call)
    def method(client: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(call(client._calls, *args, **kwargs))

    return method


class Client:
    """A Mind2Matter server.

    `url` and `api_key` default to `MIND2MATTER_URL` and `MIND2MATTER_API_KEY`. A request that
    meets a passing failure is repeated up to `retries` times.
    """

    def __init__(
        self, url: str | None = None, *, api_key: str | None = None, retries: int = 3
    ) -> None:
        self._calls = Calls(Link(url, api_key, retries), RemoteJob)
        self.url = self._calls.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    models = _blocking(Calls[RemoteJob].models)
    example = _blocking(Calls[RemoteJob].example)
    decode = _blocking(Calls[RemoteJob].decode)
    reconstruct = _blocking(Calls[RemoteJob].reconstruct)
    generate = _blocking(Calls[RemoteJob].generate)
    job = _blocking(Calls[RemoteJob].job)
    jobs = _blocking(Calls[RemoteJob].jobs)
    download = _blocking(Calls[RemoteJob].download)
    close = _blocking(Calls[RemoteJob].close)


class AsyncClient(Calls[AsyncRemoteJob]):
    """`Client`, for an event loop."""

    def __init__(
        self, url: str | None = None, *, api_key: str | None = None, retries: int = 3
    ) -> None:
        super().__init__(AsyncLink(url, api_key, retries), AsyncRemoteJob)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
