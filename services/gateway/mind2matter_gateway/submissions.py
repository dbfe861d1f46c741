"""Read the EEG of a request, as JSON or as an upload, and pass it to the encoder."""

from codecs import BOM_UTF8
from typing import Any

from fastapi import Request
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from mind2matter.errors import InputError
from mind2matter.rest import AsyncService, as_body
from mind2matter.schemas.decoding import Encoding
from mind2matter.schemas.jobs import EEGOptions, Order, ReconstructRequest, UploadFields
from mind2matter.validation import describe_faults
from mind2matter.web.body_limit import is_upload

OURS = set(EEGOptions.model_fields)  # the encoder takes the other fields
MAX_FILES = 16


async def encode(request: Request, encoder: AsyncService) -> tuple[Encoding, Order]:
    """The EEG goes no further than the encoder, and never reaches a disk."""
    options: EEGOptions
    try:
        if is_upload(request.headers):
            async with request.form(max_files=MAX_FILES) as form:
                options, body = _read_upload(form)
                reply = await encoder.call("POST", "/encode-file", **body)
        else:
            await require_json(request)
            text = (await request.body()).removeprefix(BOM_UTF8)  # as Windows programs save it
            options = ReconstructRequest.model_validate_json(text)
            reply = await encoder.call("POST", "/encode", **as_body(options, exclude=OURS))
    except ValidationError as error:
        raise InputError("invalid_request", describe_faults(error.errors())) from None
    encoding = Encoding.model_validate_json(reply.content)
    return encoding, Order(encoding=encoding, quality=options.quality, seed=options.seed)


async def require_json(request: Request) -> None:
    """`curl -d` alone calls its body a form."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise HTTPException(415, f"send Content-Type: application/json, not {media_type[:60]!r}")


def _read_upload(form: FormData) -> tuple[UploadFields, dict[str, Any]]:
    uploads = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
    if not uploads:
        raise InputError("invalid_request", "file is required, as in curl -F file=@recording.edf")
    given = {name: value for name, value in form.items() if name != "file" and value != ""}
    for name in given:
        if len(form.getlist(name)) > 1:
            raise InputError("invalid_request", f"{name[:60]} is given twice; give one")
    fields = UploadFields.model_validate(given)
    return fields, {
        "data": fields.model_dump(exclude=OURS, exclude_none=True),
        "files": [("file", (upload.filename, upload.file)) for upload in uploads],
    }


def _upload_schema() -> dict[str, Any]:
    schema = UploadFields.model_json_schema()
    schema["properties"]["file"] = {
        "type": "array",
        "items": {"type": "string", "format": "binary"},
        "description": "The recording, then any files that belong to it.",
    }
    return schema | {"required": ["file"]}


# FastAPI cannot infer a body that comes in two media types.
OPENAPI_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": ReconstructRequest.model_json_schema()},
            "multipart/form-data": {"schema": _upload_schema()},
        },
    }
}
