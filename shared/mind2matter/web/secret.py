"""Let only our own services call an inner service."""

from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from mind2matter.web.problems import problem_reply

# The fault is the operator's, so whoever called the gateway is told 503 and not 401.
REFUSAL = 503, "bad_secret", "an inner service refused: give all the same MIND2MATTER_SECRET"


class SecretGuard:
    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self.expected = app, f"Bearer {secret}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] == "http":
            given = Headers(scope=scope).get("authorization")
            probing = given is None and scope["path"] == "/healthz"
            if not (probing or compare_digest((given or "").encode(), self.expected)):
                app = problem_reply(*REFUSAL)
        await app(scope, receive, send)
