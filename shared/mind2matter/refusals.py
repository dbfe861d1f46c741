"""Refusals that depend on who calls and when, and not on what they send."""

from mind2matter.errors import Mind2MatterError, UnavailableError


class AccessError(Mind2MatterError):
    """The key or the signature is absent, wrong or out of date."""

    status = 401


class ForbiddenError(AccessError):
    """The caller is known, and may not do this."""

    status = 403


class BusyError(UnavailableError):
    """A limit is reached; the same request may pass after `retry_after` seconds."""

    status = 429

    def __init__(self, code: str, message: str, retry_after: int = 1) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after
