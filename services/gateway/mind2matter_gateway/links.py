"""A job as its owner sees it: with URLs that work as given."""

from mind2matter.jobs.records import Record
from mind2matter.schemas.jobs import Job
from mind2matter_gateway.access import Caller


def linked(record: Record, caller: Caller) -> Job:
    job = record.job
    home = f"/jobs/{job.id}"
    links: dict[str, object] = {"events": caller.link(f"{home}/events")}
    if job.status == "running" and record.previews:
        links["preview"] = caller.link(f"{home}/progress.jpg", n=record.previews)
    if job.files:
        links["files"] = {kind: caller.link(f"{home}/{name}") for kind, name in job.files.items()}
    return job.model_copy(update=links)
