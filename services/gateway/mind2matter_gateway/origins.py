"""Keep other sites' web pages from using the server through the browser of someone near it."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from mind2matter.web.problems import problem_reply


class OriginGuard:
    """A browser sends forms to any origin, and after DNS rebinding reads the replies too."""

    def __init__(self, app: ASGIApp, allowed_hosts: Sequence[str]) -> None:
        self.app = app
        self.allowed_hosts = [host.lower() for host in allowed_hosts]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] == "http" else None
        reply = problem_reply(403, "foreign_origin", refusal) if refusal else self.app
        await reply(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname
        except ValueError:
            name = None
        if name not in self.allowed_hosts:
            return f"Host {host[:100]!r} is not among MIND2MATTER_ALLOWED_HOSTS"
        if origin is not None and origin.lower().partition("://")[2] != host:
            return f"Origin {origin[:100]!r} is another site; only pages from {host} may call"
        return None
