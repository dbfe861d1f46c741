"""Put a request's job id into the log, and keep samples of EEG out of it."""

import logging
import re
import time
import traceback

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mind2matter.logs import JOB_HEADER, about_job
from mind2matter.web.problems import problem_reply

log = logging.getLogger(__name__)


class Tracing:
    """Logs each request that another service makes for a job, and each unexpected failure."""

    def __init__(self, app: ASGIApp, title: str) -> None:
        self.app, self.title = app, title

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        job_id = Headers(scope=scope).get(JOB_HEADER, "")[:32]
        status, start = None, time.perf_counter()

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        with about_job(job_id):
            try:
                await self.app(scope, receive, send_and_note)
            except ClientDisconnect:
                pass
            except Exception as error:
                log.error("%s failed on %s\n%s", self.title, scope["path"], _without_values(error))
                if status is None:
                    cause = (
                        f"{self.title} failed with {type(error).__name__}; its log has the cause"
                    )
                    await problem_reply(500, "internal_error", cause)(scope, receive, send_and_note)
            if job_id:
                seconds = time.perf_counter() - start
                log.info("%s: %s gave %s in %.3f s", self.title, scope["path"], status, seconds)


def _without_values(error: Exception) -> str:
    """A library's message may quote the samples that it failed on."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{frames}{type(error).__name__}: {re.sub('[0-9]', '#', str(error)[:300])}"
