"""A job for people to read: as lines, as a progress bar and in a notebook."""

import base64
import html
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from mind2matter.schemas.decoding import Decoding
from mind2matter.schemas.jobs import Job

Fact = tuple[str, str]  # a heading and its text

BAR = "{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"


def describe_labels(decoding: Decoding) -> str:
    return ", ".join(f"{one.label} {_percent(one.probability)}" for one in decoding.labels[:3])


def _percent(probability: float) -> str:
    """Rounding must not claim certainty."""
    return {"100%": ">99%", "0%": "<1%"}.get(rounded := f"{probability:.0%}", rounded)


def facts(job: Job) -> Iterator[Fact]:
    """All that should stand beside the scene, in the order in which it becomes known."""
    yield "Job", job.id
    if decoding := job.decoding:
        dropped = f", {decoding.epochs_dropped} left out" if decoding.epochs_dropped else ""
        yield "Labels", describe_labels(decoding)
        yield "Verdict", f"{decoding.verdict} (epochs: {decoding.epochs_used} used{dropped})"
    yield from (("Warning", warning) for warning in job.warnings)
    if job.caption:
        yield "Caption", job.caption
    if provenance := job.provenance:
        retrieval = " (retrieval from the library)" if provenance.prior == "exemplar" else ""
        yield "Prior", provenance.prior + retrieval
        for source in provenance.sources:
            yield "Source", f"{source.name}, by {source.author} ({source.licence})"
        yield from (("Note", note) for note in provenance.notes)


def describe_status(job: Job) -> str:
    if job.error:
        return f"{job.status}: {job.error.message}"
    if job.queue_position:
        return f"queued, number {job.queue_position}"
    return f"{job.stage}, {job.progress:.0%}" if job.status == "running" else job.status


def as_html(job: Job, turntable: bytes | None) -> str:
    rows = "".join(
        f'<tr><th>{heading}</th><td style="text-align: left">{html.escape(text)}</td></tr>'
        for heading, text in [*facts(job), ("Status", describe_status(job))]
    )
    video = ""
    if turntable:
        source = "data:video/mp4;base64," + base64.b64encode(turntable).decode()
        video = f'<video src="{source}" width="384" controls autoplay loop muted></video>'
    # The classes keep MathJax from reading a caption's dollar signs as mathematics.
    return f'{video}<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'


@contextmanager
def progress_bar(shown: bool) -> Iterator[Callable[[Job], None]]:
    """A bar that is drawn only where someone watches: a log would fill with its frames."""
    watched = "ipykernel" in sys.modules or sys.stderr.isatty()
    with tqdm(total=1, bar_format=BAR, leave=False, disable=not (shown and watched)) as bar:

        def draw(job: Job) -> None:
            bar.n = job.progress
            bar.set_description_str(describe_status(job) if job.queue_position else job.stage)

        yield draw
