"""Failures that a user can act on. Each reaches them as one plain message."""


class Mind2MatterError(Exception):
    """A failure whose message names the field, the value given and what would work."""

    status = 500  # the HTTP status that carries it

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class InputError(Mind2MatterError):
    """The request, file or option is wrong; trying again cannot help."""

    status = 422


class NotFoundError(Mind2MatterError):
    """No such job, file or model."""

    status = 404


class UnavailableError(Mind2MatterError):
    """A service, server or model is down or cannot load; it may come back."""

    status = 503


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
