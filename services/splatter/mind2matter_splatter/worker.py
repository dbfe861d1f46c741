"""Take jobs from the queue: caption, layout, then the scene."""

import logging
import time
from contextlib import suppress

from mind2matter.captioning import caption_request
from mind2matter.errors import Mind2MatterError, UnavailableError
from mind2matter.jobs.leases import LeasedWorker
from mind2matter.jobs.progress import Progress
from mind2matter.jobs.queue import Claim, JobQueue, QueueUnavailableError, SupersededError
from mind2matter.jobs.store import ResultStore
from mind2matter.rest import Service, as_body
from mind2matter.schemas.base import Problem
from mind2matter.schemas.caption import CaptionReply
from mind2matter.schemas.layout import Layout, LayoutRequest
from mind2matter.settings import Settings
from mind2matter_splatter.scene import SceneBuilder

RECONNECTIONS = 7  # about 30 s, in which a restarted service is back
BEFORE_BUILD = 0.1  # the share of `progress` that caption and layout take

log = logging.getLogger(__name__)


class Worker:
    """Loads all that it needs when made, or raises the reason why it cannot."""

    def __init__(self, settings: Settings) -> None:
        self.jobs = JobQueue(settings.redis_url)
        self.store = ResultStore(settings.data_dir)
        self.captioner = Service("captioner", settings.captioner_url, RECONNECTIONS)
        self.layout = Service("layout", settings.layout_url, RECONNECTIONS)
        self.jobs.ping()
        self.builder = SceneBuilder(settings)

    def work(self) -> None:
        """Until SIGTERM or SIGINT, which let the job in hand finish."""
        self._await_services()
        LeasedWorker(self.jobs, self.store, self.carry_out).work(logging_level="WARNING")

    def carry_out(self, claim: Claim) -> None:
        """End the job one way or the other. If Redis is down that raises, and RQ tries again."""
        with suppress(SupersededError):
            try:
                self._make_scene(claim)
            except (SupersededError, QueueUnavailableError):
                raise
            except Exception as error:
                problem = _problem_of(error)
                unexpected = not isinstance(error, Mind2MatterError)
                log.warning("job %s failed: %s", claim.job.id, problem.message, exc_info=unexpected)
                self.jobs.fail(claim, problem)
                self.store.discard(claim.job.id)

    def _make_scene(self, claim: Claim) -> None:
        job, order = claim.job, claim.order
        progress = Progress(self.jobs, claim)
        parts = {}
        if order.encoding:
            progress.report("caption", 0)
            body = as_body(caption_request(order.encoding))
            reply = CaptionReply(**self.captioner.call("POST", "/caption", **body).json())
            job.caption = reply.caption
            parts = order.encoding.model_dump(include={"model", "encoder"})
            parts["language_model"] = reply.language_model
        assert job.caption is not None  # a job has either EEG or a caption
        if job.layout is None:
            progress.report("layout", BEFORE_BUILD / 2)
            body = as_body(LayoutRequest(caption=job.caption))
            job.layout = Layout(**self.layout.call("POST", "/layout", **body).json())

        def report(stage: str, fraction: float) -> None:
            progress.report(stage, BEFORE_BUILD + (1 - BEFORE_BUILD) * fraction)

        with self.store.writing(job.id, claim.attempt) as folder:
            scene = self.builder.build(
                job.caption, job.layout, order.quality, order.seed, folder, report
            )
        job.layout, job.provenance = scene.layout, scene.provenance.model_copy(update=parts)
        job.files = {kind: f"/jobs/{job.id}/{name}" for kind, name in scene.files.items()}
        progress.finish()
        self.store.keep_only(job.id, claim.attempt)

    def _await_services(self) -> None:
        """Jobs from before a restart would fail if taken while the others are still loading."""
        for service in self.captioner, self.layout:
            while True:
                try:
                    service.call("GET", "/healthz")
                    break
                except UnavailableError as error:
                    log.warning("waiting: %s", error)
                    time.sleep(1)


def _problem_of(error: Exception) -> Problem:
    if isinstance(error, Mind2MatterError):
        return Problem(code=error.code, message=error.message)
    if isinstance(error, OSError) and error.strerror:
        return Problem(code="store_failed", message=f"the worker's disk failed: {error.strerror}")
    message = f"the worker failed with {type(error).__name__}; its log has the cause"
    return Problem(code="internal_error", message=message)
