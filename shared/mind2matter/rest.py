"""Call one of our services, and raise its failures as our own errors."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from mind2matter.errors import InputError, Mind2MatterError, NotFoundError, UnavailableError
from mind2matter.schemas.base import Message, Problem

TIMEOUT = httpx.Timeout(300, connect=5)  # seconds; a language model on a busy CPU is slow
JSON = {"content-type": "application/json"}
ERRORS = {404: NotFoundError, 413: InputError, 422: InputError, 503: UnavailableError}


class ErrorReply(Message):
    """The body of every reply that is not a success."""

    model_config = ConfigDict(extra="ignore")  # `/readyz` says more

    error: Problem


def as_body(message: BaseModel, **dump: Any) -> dict[str, Any]:
    """The arguments with which httpx sends `message` as JSON."""
    return {"content": message.model_dump_json(**dump), "headers": JSON}


@contextmanager
def reaching(name: str, url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        cause = str(error) or type(error).__name__
        message = f"the {name} at {url} does not answer ({cause}): start it, or correct its URL"
        raise UnavailableError("unreachable", message) from error


def checked(name: str, reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    try:
        problem = ErrorReply.model_validate_json(reply.content).error
    except ValidationError:
        message = f"{reply.url} answered {reply.status_code}, and not as a Mind2Matter {name} does"
        raise UnavailableError("unexpected_reply", message) from None
    raise ERRORS.get(reply.status_code, Mind2MatterError)(problem.code, problem.message)


def _parse(name: str, url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (parsed := httpx.URL(url)).scheme in ("http", "https"):
            return parsed
    raise InputError("bad_url", f"the {name}'s URL should be like http://HOST:PORT, not {url!r}")


class Service:
    """A service at a URL. It is called directly: a proxy in the environment must not see EEG."""

    def __init__(self, name: str, url: str, reconnections: int = 0) -> None:
        self.name = name
        transport = httpx.HTTPTransport(retries=reconnections)  # after 0, 0.5, 1, 2 ... seconds
        self.http = httpx.Client(base_url=_parse(name, url), timeout=TIMEOUT, transport=transport)

    def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        with reaching(self.name, self.http.base_url):
            return checked(self.name, self.http.request(method, path, **request))


class AsyncService:
    """`Service`, for an event loop."""

    def __init__(self, name: str, url: str) -> None:
        self.name = name
        transport = httpx.AsyncHTTPTransport()
        self.http = httpx.AsyncClient(
            base_url=_parse(name, url), timeout=TIMEOUT, transport=transport
        )

    async def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        with reaching(self.name, self.http.base_url):
            return checked(self.name, await self.http.request(method, path, **request))
