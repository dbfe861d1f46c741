"""Read the EEG of a request, as JSON or as an upload, and pass it to the encoder.

The EEG goes no further than the encoder, and never reaches a disk.
"""

import hashlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import aiohttp
from fastapi import Request
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from mind2matter.errors import InputError
from mind2matter.schemas.decoding import EncoderReply, RecordingInfo
from mind2matter.schemas.jobs import EEGOptions, ReconstructRequest, RecordingFields, UploadFields
from mind2matter.validation import describe_faults
from mind2matter.web.body_limit import is_upload
from mind2matter_gateway.access import Caller
from mind2matter_gateway.inner import InnerServices

OURS = set(EEGOptions.model_fields)  # the encoder takes the other fields
MAX_FILES = MAX_FIELDS = 16

Fields = TypeVar("Fields", bound=RecordingFields)
Files = list[tuple[str, bytes]]


class DecodeQuery(BaseModel):
    caption: bool = Field(True, description="`false` skips the language model.")
    evoked: bool = Field(False, description="`true` adds the mean of the epochs.")


@dataclass(frozen=True)
class Submission:
    options: ReconstructRequest | UploadFields
    files: Files = field(default_factory=list, repr=False)

    def fingerprint(self) -> str:
        """The same for the same request, whatever its spacing or multipart boundary."""
        digest = hashlib.sha256(self.options.model_dump_json().encode())
        for name, content in self.files:
            digest.update(f"{name}\0{len(content)}\0".encode())
            digest.update(content)
        return digest.hexdigest()

    async def encode(self, inner: InnerServices, caller: Caller, evoked: bool) -> EncoderReply:
        options = self.options.model_copy(update={"model": caller.choose_model(self.options.model)})
        query = f"?route={options.route}&evoked={evoked}"
        try:
            if isinstance(options, UploadFields):
                form = _form(options, self.files)
                reply = await inner.post("encoder", f"/encode-file{query}", form)
            else:
                text = options.model_dump_json(exclude=OURS).encode()
                reply = await inner.post("encoder", f"/encode{query}", text)
        except InputError as error:
            if error.code == "unknown_model" and caller.models is not None:  # it lists them all
                message = f"model {options.model!r} is not on this server"
                raise InputError(error.code, message) from None
            raise
        return EncoderReply.model_validate_json(reply)


async def read_submission(request: Request) -> Submission:
    if is_upload(request.headers):
        return Submission(*await _read_upload(request, UploadFields))
    await require_json(request)
    text = (await request.body()).removeprefix(BOM_UTF8)  # as Windows programs save it
    with _validating():
        return Submission(ReconstructRequest.model_validate_json(text))


def read_decode_query(request: Request) -> DecodeQuery:
    """FastAPI's own reading of parameters would be a fifth of the gateway's time on `/decode`."""
    with _validating():
        return DecodeQuery.model_validate(dict(request.query_params))


async def inspect_upload(request: Request, inner: InnerServices) -> RecordingInfo:
    form = _form(*await _read_upload(request, RecordingFields))
    return RecordingInfo.model_validate_json(await inner.post("encoder", "/inspect", form))


async def require_json(request: Request) -> None:
    """`curl -d` alone calls its body a form."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise HTTPException(415, f"send Content-Type: application/json, not {media_type[:60]!r}")


@contextmanager
def _validating() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError("invalid_request", describe_faults(error.errors())) from None


async def _read_upload(request: Request, schema: type[Fields]) -> tuple[Fields, Files]:
    async with request.form(max_files=MAX_FILES, max_fields=MAX_FIELDS) as form:
        uploads = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
        # As bytes: an HTTP client asks a spooled file for its descriptor, which moves it to disk.
        files = [(upload.filename or "", await upload.read()) for upload in uploads]
    if not files:
        raise InputError("invalid_request", "file is required, as in curl -F file=@recording.edf")
    if not all(name and name.isprintable() for name, _ in files):
        raise InputError("bad_file_name", "file needs a plain name, such as run1.fif")
    given = {name: value for name, value in form.items() if name != "file" and value != ""}
    for name in given:
        if len(form.getlist(name)) > 1:
            raise InputError("invalid_request", f"{name[:60]} is given twice; give one")
    with _validating():
        return schema.model_validate(given), files


def _form(fields: RecordingFields, files: Files) -> aiohttp.FormData:
    form = aiohttp.FormData(quote_fields=False)
    for name, value in fields.model_dump(exclude=OURS, exclude_none=True).items():
        form.add_field(name, str(value))
    for name, content in files:
        form.add_field("file", content, filename=name)
    return form


def _upload_schema(fields: type[RecordingFields]) -> dict[str, Any]:
    schema = fields.model_json_schema()
    schema["properties"]["file"] = {
        "type": "array",
        "items": {"type": "string", "format": "binary"},
        "description": "The recording, then any files that belong to it.",
    }
    return {"multipart/form-data": {"schema": schema | {"required": ["file"]}}}


# FastAPI cannot infer what we read ourselves.
_JSON_SCHEMA = {"application/json": {"schema": ReconstructRequest.model_json_schema()}}
EEG_BODY = {
    "requestBody": {"required": True, "content": _JSON_SCHEMA | _upload_schema(UploadFields)}
}
DECODE_QUERY = {
    "parameters": [
        {"name": name, "in": "query", "schema": schema}
        for name, schema in DecodeQuery.model_json_schema()["properties"].items()
    ]
}
RECORDING_BODY = {"requestBody": {"required": True, "content": _upload_schema(RecordingFields)}}
