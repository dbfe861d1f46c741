"""What all messages share."""

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    """A misspelt field or a non-finite number is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())


class Problem(Message):
    """An error, in a job or a reply."""

    code: str
    message: str
