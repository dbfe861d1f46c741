"""Pydantic's list of faults as one sentence that names each field and never quotes EEG."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

FAULTS_SHOWN = 5


def describe_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    """Takes `ValidationError.errors()`."""
    sentences = [_describe(fault) for fault in faults[:FAULTS_SHOWN]]
    if len(faults) > FAULTS_SHOWN:
        sentences.append(f"and {len(faults) - FAULTS_SHOWN} more")
    return "; ".join(sentences)


def _describe(fault: Mapping[str, Any]) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    field = path.removeprefix(".")[:100] or "body"
    if fault["type"] == "json_invalid":
        return f"the body is not valid JSON: {fault['ctx']['error']}"
    if fault["type"] == "missing":
        return f"{field} is required"
    if fault["type"] == "extra_forbidden":
        return f"{field} is not a known field"
    complaint = fault["msg"].removeprefix("Value error, ")
    given = fault.get("input")
    # A list, an object or a whole body may hold samples, wherever it was put.
    quotable = (
        fault["loc"] and not field.startswith("epochs") and isinstance(given, str | int | float)
    )
    return f"{field}: {complaint}" + (f", not {reprlib.repr(given)}" if quotable else "")
