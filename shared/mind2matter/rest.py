"""Call one of our services, and raise its failures as our own errors."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import httpx
from pydantic import BaseModel, ConfigDict, ValidationError

from mind2matter.errors import (
    AccessError,
    BusyError,
    ForbiddenError,
    InputError,
    Mind2MatterError,
    NotFoundError,
    UnavailableError,
)
from mind2matter.logs import JOB_HEADER, current_job
from mind2matter.schemas.base import Message, Problem

TIMEOUT = httpx.Timeout(300, connect=5)  # seconds; a language model on a busy CPU is slow
JSON = {"content-type": "application/json"}
ERRORS = {
    **{error.status: error for error in (AccessError, ForbiddenError, NotFoundError)},
    **dict.fromkeys((400, 413, 415, 422), InputError),
    503: UnavailableError,
}


class ErrorReply(Message):
    """The body of every reply that is not a success."""

    model_config = ConfigDict(extra="ignore")  # `/readyz` says more

    error: Problem


def as_body(message: BaseModel, **dump: Any) -> dict[str, Any]:
    """The arguments with which httpx sends `message` as JSON."""
    return {"content": message.model_dump_json(**dump), "headers": JSON}


def bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def job_header() -> dict[str, str]:
    return {JOB_HEADER: job_id} if (job_id := current_job.get()) else {}


def unreachable(name: str, url: object, error: Exception) -> UnavailableError:
    cause = str(error) or type(error).__name__
    message = f"the {name} at {url} does not answer ({cause}): start it, or correct its URL"
    return UnavailableError("unreachable", message)


def failure(
    name: str, url: object, status: int, headers: Mapping[str, str], body: bytes
) -> Mind2MatterError:
    """The error that a reply stands for."""
    try:
        problem = ErrorReply.model_validate_json(body).error
    except ValidationError:
        message = f"{url} answered {status}, and not as a Mind2Matter {name} does"
        return UnavailableError("unexpected_reply", message)
    if status == BusyError.status:
        return BusyError(problem.code, problem.message, int(headers.get("retry-after", 1)))
    return ERRORS.get(status, Mind2MatterError)(problem.code, problem.message)


@contextmanager
def reaching(name: str, url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.RequestError as error:
        raise unreachable(name, url, error) from error


def checked(name: str, reply: httpx.Response) -> httpx.Response:
    if reply.is_success:
        return reply
    raise failure(name, reply.url, reply.status_code, reply.headers, reply.content)


def parse_url(name: str, url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        if (parsed := httpx.URL(url)).scheme in ("http", "https"):
            return parsed
    raise InputError("bad_url", f"the {name}'s URL should be like http://HOST:PORT, not {url!r}")


class Service:
    """A service at a URL. It is called directly: a proxy in the environment must not see EEG."""

    def __init__(self, name: str, url: str, key: str = "") -> None:
        self.name = name
        self.http = httpx.Client(
            base_url=parse_url(name, url),
            headers=bearer(key),
            timeout=TIMEOUT,
            transport=httpx.HTTPTransport(),
            event_hooks={"request": [lambda request: request.headers.update(job_header())]},
        )

    def call(self, method: str, path: str, **request: Any) -> httpx.Response:
        with reaching(self.name, self.http.base_url):
            return checked(self.name, self.http.request(method, path, **request))
