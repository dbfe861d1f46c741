"""Turn every failure into `{"error": {"code", "message"}}`, with no sample of EEG in it."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from mind2matter.errors import BusyError, Mind2MatterError
from mind2matter.validation import describe_faults

CODES = {404: "not_found", 405: "wrong_method", 413: "too_large", 415: "wrong_content_type"}
ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}


def problem_reply(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    message = message.encode(errors="replace").decode()  # JSON input may hold half a character
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


def error_reply(error: Mind2MatterError) -> JSONResponse:
    headers = ADVICE.get(error.status)
    if isinstance(error, BusyError):
        headers = {"Retry-After": str(error.retry_after)}
    return problem_reply(error.status, error.code, error.message, headers)


async def _ours(request: Request, error: Mind2MatterError) -> JSONResponse:
    return error_reply(error)


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    # FastAPI puts "body", "query" or "path" before the field's name.
    faults = [fault | {"loc": fault["loc"][1:]} for fault in error.errors()]
    return problem_reply(422, "invalid_request", describe_faults(faults))


async def _http(request: Request, error: HTTPException) -> JSONResponse:
    message = f"{request.method} {request.url.path}: {error.detail}"
    code = CODES.get(error.status_code, "bad_request")
    return problem_reply(error.status_code, code, message, error.headers)


HANDLERS: dict[Any, Any] = {
    Mind2MatterError: _ours,
    RequestValidationError: _invalid,
    HTTPException: _http,
}
