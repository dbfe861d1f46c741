"""Who is calling: the holder of a key, or of a URL that was signed with one."""

import hashlib
import hmac
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from mind2matter.errors import AccessError, BusyError, ForbiddenError, InputError, Mind2MatterError
from mind2matter.settings import Settings
from mind2matter.web.problems import error_reply

OPEN_PATHS = {"/", "/docs", "/favicon.ico", "/openapi.json", "/example", "/healthz", "/readyz"}
OPEN_FOLDER = "/page/"


@dataclass(frozen=True)
class Caller:
    """On a server without keys, everyone is the one caller with no name."""

    name: str = ""
    key: str = field(default="", repr=False)
    models: Sequence[str] | None = None
    link_seconds: int = 0

    def may_use(self, model: str) -> bool:
        return self.models is None or model in self.models

    def choose_model(self, asked: str | None) -> str | None:
        """A key that is held to some models never learns the names of the others."""
        if self.models is None or (asked and self.may_use(asked)):
            return asked
        allowed = f"this key may use {', '.join(self.models) or 'none'}"
        if asked is not None:
            raise ForbiddenError("model_forbidden", f"model {asked[:60]!r} is closed: {allowed}")
        if len(self.models) != 1:
            raise InputError("unknown_model", f"model is required: {allowed}")
        return self.models[0]

    def link(self, path: str, **query: object) -> str:
        """A URL that needs no header. It stays the same for a while, so browsers can cache it."""
        if self.key:
            expires = (int(time.time()) // self.link_seconds + 2) * self.link_seconds
            query |= {"by": self.name, "expires": expires, "signature": self.sign(path, expires)}
        pairs = "&".join(f"{name}={value}" for name, value in query.items())
        return f"{path}?{pairs}" if pairs else path

    def sign(self, path: str, expires: object) -> str:
        return hmac.new(self.key.encode(), f"{expires} {path}".encode(), "sha256").hexdigest()


class Allowance:
    """A token bucket that holds a minute's requests."""

    def __init__(self, per_minute: int) -> None:
        self._limit = per_minute
        self._left, self._counted_at = float(per_minute), time.monotonic()

    def spend(self) -> None:
        now, rate = time.monotonic(), self._limit / 60
        self._left = min(self._limit, self._left + (now - self._counted_at) * rate)
        self._counted_at = now
        if self._left < 1:
            message = f"this key is past its {self._limit} requests a minute; slow down"
            raise BusyError("too_many_requests", message, math.ceil((1 - self._left) / rate))
        self._left -= 1


class KeyGuard:
    """Sets `request.state.caller` before any of the body is read. Paths are closed by default."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self._by_name = {
            name: Caller(name, entry.key, entry.models, settings.link_seconds)
            for name, entry in settings.api_keys.items()
        }
        self._by_digest = {_digest(caller.key): caller for caller in self._by_name.values()}
        self._allowances = {name: Allowance(settings.requests_per_minute) for name in self._by_name}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http":
            request = HTTPConnection(scope)
            request.state.caller = None
            try:
                request.state.caller = self._identify(request) if self._by_name else Caller()
            except Mind2MatterError as error:
                if not (scope["path"] in OPEN_PATHS or scope["path"].startswith(OPEN_FOLDER)):
                    app = error_reply(error)
        await app(scope, receive, send)

    def _identify(self, request: HTTPConnection) -> Caller:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if not (caller := self._by_digest.get(_digest(key.strip()))):
                raise AccessError("bad_key", "the API key is not one of this server's")
        elif "signature" in request.query_params and request.scope["method"] == "GET":
            caller = self._signer(request)
        else:
            advice = "send Authorization: Bearer KEY, or set MIND2MATTER_API_KEY for our clients"
            raise AccessError("no_key", f"this server needs an API key: {advice}")
        self._allowances[caller.name].spend()
        return caller

    def _signer(self, request: HTTPConnection) -> Caller:
        query = request.query_params
        caller, expires = self._by_name.get(query.get("by", "")), query.get("expires", "")
        expected = caller.sign(request.scope["path"], expires) if caller else ""
        if not (caller and hmac.compare_digest(expected.encode(), query["signature"].encode())):
            raise ForbiddenError("bad_signature", "the URL was changed, or its key was withdrawn")
        if int(expires) < time.time():
            raise ForbiddenError("link_expired", "the URL has expired: get the job for a new one")
        return caller


def _digest(key: str) -> bytes:
    """Keys are looked up by hash, so that the time taken tells nothing of them."""
    return hashlib.sha256(key.encode()).digest()
