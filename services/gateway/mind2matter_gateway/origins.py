"""Keep other sites' web pages from using a keyless server through a nearby browser."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from mind2matter.settings import Settings
from mind2matter.web.problems import problem_reply


class OriginGuard:
    """A browser sends forms to any origin, and after DNS rebinding reads the replies too."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self.allowed_hosts = [host.lower() for host in settings.allowed_hosts]
        self.allowed_origins = settings.cors_origins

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
        if origin is None or origin in self.allowed_origins:
            return None
        if origin.lower().partition("://")[2] != host:
            return f"Origin {origin[:100]!r} is not among MIND2MATTER_CORS_ORIGINS"
        return None
