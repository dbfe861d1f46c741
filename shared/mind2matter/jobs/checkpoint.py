"""The saved state of a long build, from which a later attempt goes on."""

import io
import logging
import time
from contextlib import suppress

from mind2matter.errors import NotFoundError, UnavailableError
from mind2matter.jobs.records import Record
from mind2matter.jobs.store import Store

log = logging.getLogger(__name__)


def checkpoints_of(job_id: str) -> str:
    return f"{job_id}/checkpoints"


class Checkpoint:
    """It counts once the attempt's next report has published `record`."""

    def __init__(self, store: Store, record: Record, every_seconds: float) -> None:
        self._store, self._record, self._every = store, record, every_seconds
        self._saved_at = time.monotonic()

    def load(self) -> bytes | None:
        """The newest state that an earlier attempt saved."""
        if attempt := self._record.checkpoint:
            with suppress(NotFoundError):
                state = self._store.read(self._name(attempt))
                log.info("resuming from the checkpoint of attempt %d", attempt)
                return state
        return None

    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._every

    def save(self, state: bytes) -> None:
        try:
            self._store.put(self._name(self._record.attempt), io.BytesIO(state))
            self._record.checkpoint = self._record.attempt
        except UnavailableError as error:  # the store may be back by the end
            log.warning("no checkpoint: %s", error)
        self._saved_at = time.monotonic()

    def _name(self, attempt: int) -> str:
        return f"{checkpoints_of(self._record.job.id)}/{attempt}"
