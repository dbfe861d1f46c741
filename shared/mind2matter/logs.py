"""Logs as one JSON object a line, with the id of the job in hand in whichever service."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

JOB_HEADER = "x-job-id"  # carries the id from one service to the next

current_job: ContextVar[str | None] = ContextVar("current_job", default=None)


@contextmanager
def about_job(job_id: str) -> Iterator[None]:
    token = current_job.set(job_id)
    try:
        yield
    finally:
        current_job.reset(token)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "source": record.name,
            "pid": record.process,
            "job": current_job.get(),
            "message": record.getMessage(),
            "traceback": record.exc_info and self.formatException(record.exc_info),
        }
        return json.dumps({name: value for name, value in line.items() if value})


def start_logging(level: str) -> None:
    """`level` is ours alone: libraries that log more than warnings may quote what they handle."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for part in "", "_cli", "_gateway", "_encoder", "_captioner", "_layout", "_splatter":
        logging.getLogger(f"mind2matter{part}").setLevel(level.upper())
