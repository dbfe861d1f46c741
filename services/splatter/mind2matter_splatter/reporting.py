"""Tell a job's followers how far a build is, and show them the scene as it forms."""

import io
import math
import time
from collections.abc import Callable, Sequence

import torch
from PIL import Image

from mind2matter_splatter.export.framing import framed_orbit
from mind2matter_splatter.export.turntable import pictures
from mind2matter_splatter.optimise.part import Part
from mind2matter_splatter.splats import Splats

Progress = Callable[[str, float], None]  # the stage and the fraction done; it may raise to cancel
Preview = Callable[[bytes], None]  # takes a JPEG

# The fractions of a build between which each stage lies.
STAGES = {"objects": (0.0, 0.7), "scene": (0.7, 0.85), "files": (0.85, 1.0)}
PREVIEW_SIZE, PREVIEW_EVERY = 256, 0.5  # px, s
SWING = 25  # degrees to either side of the front, over which the previews move


class Reporter:
    def __init__(self, progress: Progress, preview: Preview | None = None) -> None:
        self.progress, self.preview = progress, preview
        self.shown_at = -math.inf

    def report(self, stage: str, done: float, parts: Callable[[], Sequence[Part]]) -> None:
        """`done` is the fraction of the stage. `parts` is called only when a preview is due."""
        start, end = STAGES[stage]
        fraction = start + done * (end - start)
        if self.preview and time.monotonic() - self.shown_at >= PREVIEW_EVERY:
            self.preview(_jpeg(parts(), azimuth=SWING * math.sin(math.tau * fraction)))
            self.shown_at = time.monotonic()
        self.progress(stage, fraction)


@torch.no_grad()
def _jpeg(parts: Sequence[Part], azimuth: float) -> bytes:
    scene = Splats.join([part.placed() for part in parts])
    (picture,) = pictures(scene, framed_orbit(scene, torch.tensor([azimuth]), PREVIEW_SIZE))
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=85)
    return file.getvalue()
