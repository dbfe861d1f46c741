"""Take jobs from the queue: caption, layout, then the scene."""

import logging
import time
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from mind2matter.captioning import caption_request
from mind2matter.errors import UnavailableError
from mind2matter.jobs.attempt import Attempt, Built
from mind2matter.jobs.leases import LeasedWorker
from mind2matter.jobs.queue import JobQueue
from mind2matter.jobs.store import open_store
from mind2matter.rest import Service, as_body
from mind2matter.schemas.caption import CaptionReply
from mind2matter.schemas.layout import Layout, LayoutRequest
from mind2matter.settings import Settings
from mind2matter_splatter.scene import SceneBuilder

if TYPE_CHECKING:
    from mind2matter_splatter.view.builder import ViewBuilder

BEFORE_BUILD = 0.1  # the share of `progress` that caption and layout take

log = logging.getLogger(__name__)


class Worker:
    """Loads all that it needs when made, or raises the reason why it cannot."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.jobs = JobQueue(settings)
        self.store = open_store(settings)
        self.captioner = Service("captioner", settings.captioner_url, settings.secret)
        self.layout = Service("layout", settings.layout_url, settings.secret)
        self.builder = SceneBuilder(settings)

    @cached_property
    def view_builder(self) -> "ViewBuilder":
        from mind2matter_splatter.view.builder import ViewBuilder  # diffusers takes seconds to load

        return ViewBuilder(self.settings)

    def work(self) -> None:
        """Until SIGTERM or SIGINT."""
        self._await_the_others()
        log.info("ready for jobs")
        LeasedWorker(self.jobs, self.store, self.build).serve()

    def build(self, attempt: Attempt, folder: Path) -> Built:
        job, order = attempt.job, attempt.order

        def report(stage: str, fraction: float) -> None:
            attempt.report(stage, BEFORE_BUILD + (1 - BEFORE_BUILD) * fraction)

        how = order.quality, order.seed, folder, report, attempt.preview, attempt.checkpoint
        if order.encoding and order.encoding.view:
            report("reference", 0)
            scene = attempt.wait_for(lambda: self.view_builder).build(order.encoding, *how)
        else:
            # What an earlier attempt got is kept, since its checkpoint depends on it.
            job.caption = job.caption or self._caption(attempt)
            job.layout = job.layout or self._lay_out(attempt, job.caption)
            report("objects", 0)
            scene = self.builder.build(job.caption, job.layout, *how)
        provenance = scene.provenance.model_copy(update=attempt.record.parts)
        return Built(scene.files, scene.layout, provenance)

    def _caption(self, attempt: Attempt) -> str:
        encoding = attempt.order.encoding
        assert encoding  # a job has either EEG or a caption
        attempt.report("caption", 0)
        text = _ask(attempt, self.captioner, "/caption", caption_request(encoding))
        reply = CaptionReply.model_validate_json(text)
        attempt.record.parts = encoding.model_dump(include={"model", "encoder"})
        attempt.record.parts["language_model"] = reply.language_model
        return reply.caption

    def _lay_out(self, attempt: Attempt, caption: str) -> Layout:
        attempt.report("layout", BEFORE_BUILD / 2)
        text = _ask(attempt, self.layout, "/layout", LayoutRequest(caption=caption))
        return Layout.model_validate_json(text)

    def _await_the_others(self) -> None:
        """Jobs would use up their retries on a worker that is wrongly set up, or merely early."""
        services = self.captioner, self.layout
        probes: list[Callable[[], object]] = [self.jobs.ping, self.store.check]
        probes += [partial(service.call, "GET", "/healthz") for service in services]
        for probe in probes:
            while True:
                try:
                    probe()
                    break
                except UnavailableError as error:
                    log.warning("waiting: %s", error)
                    time.sleep(1)


def _ask(attempt: Attempt, service: Service, path: str, request: BaseModel) -> bytes:
    return attempt.wait_for(partial(service.call, "POST", path, **as_body(request))).content
