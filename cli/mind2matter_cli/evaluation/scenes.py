"""Build the scene of each caption, and measure it against the stimulus."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError
from mind2matter.pictures import square_on_white
from mind2matter.settings import Settings
from mind2matter_cli.evaluation import shape_metrics
from mind2matter_cli.evaluation.figures import MOST_PICTURES, Pictures
from mind2matter_cli.evaluation.image_metrics import SIZE, ImageMetrics
from mind2matter_cli.evaluation.intervals import Bootstrap
from mind2matter_cli.evaluation.report import (
    MODEL,
    NOISE,
    TRUE_CAPTION,
    CaptionReport,
    SceneReport,
    Scores,
)
from mind2matter_layout.planner import Planner
from mind2matter_splatter.export.framing import framed_orbit
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.library.meshes import load_mesh
from mind2matter_splatter.scene import SceneBuilder


@dataclass(frozen=True)
class Built:
    points: np.ndarray  # normalised, on the objects and not on the ground
    view: Image.Image


class SceneJudge:
    """Makes draft scenes as a worker does."""

    def __init__(self, settings: Settings, seed: int, clip_lpips: bool) -> None:
        self.images = ImageMetrics(clip_lpips)
        self.planner, self.builder = Planner(settings), SceneBuilder(settings)
        self.seed, self.rng = seed, np.random.default_rng(seed)

    def score(
        self,
        captions: CaptionReport,
        stimuli: Sequence[Stimulus],
        units: np.ndarray,
        progress: Callable[[str, float], None],
    ) -> tuple[SceneReport, Pictures]:
        """The first captions of every condition, one for each of `stimuli`."""
        written = captions.captions | {TRUE_CAPTION: captions.references}
        pairs = {name: list(zip(each, stimuli, strict=False)) for name, each in written.items()}
        wanted = defaultdict(list)
        for caption, stimulus in dict.fromkeys(pair for each in pairs.values() for pair in each):
            wanted[caption].append(stimulus)
        measured: dict[tuple[str, Stimulus], dict[str, float]] = {}
        views = {}
        for number, (caption, shown) in enumerate(wanted.items()):
            progress("scenes", number / len(wanted))
            if built := self._build(caption):
                measured |= {(caption, each): self._measure(built, each) for each in shown}
                views[caption] = built.view

        scores: Scores = defaultdict(dict)
        failures = {}
        for name, own in pairs.items():
            made = [row for row, pair in enumerate(own) if pair in measured]
            failures[name] = len(own) - len(made)
            for score in measured[own[made[0]]] if made else ():
                values = np.array([measured[own[row]][score] for row in made])
                scores[score][name] = Bootstrap(units[made]).mean(values)
        report = SceneReport(prior=self.builder.object_prior.name, scores=scores, failures=failures)
        first = stimuli[:MOST_PICTURES]
        pictures: Pictures = {"shown": [_picture(each) for each in first]} if first[0].image else {}
        for name in (MODEL, NOISE, TRUE_CAPTION):
            pictures[name] = [views.get(caption) for caption in written[name][: len(first)]]
        return report, pictures

    def _build(self, caption: str) -> Built | None:
        """None where the caption names no object that can be made."""
        with tempfile.TemporaryDirectory() as name:
            try:
                layout = self.planner.plan(caption)
                scene = self.builder.build(
                    caption, layout, "draft", self.seed, Path(name), lambda *_: None
                )
            except InputError:
                return None
            splats = read_ply(Path(name) / scene.files["ply"])
        end = max(box.splats[1] for box in scene.layout.objects if box.splats)
        points = shape_metrics.sample_splats(splats.take(slice(end)), self.rng)
        with torch.no_grad():
            view = splats.render(framed_orbit(splats, torch.zeros(1), SIZE), torch.ones(3))[0]
        pixels = (255 * view.clamp(0, 1)).round().byte().numpy()
        return Built(shape_metrics.normalised(points), Image.fromarray(pixels))

    def _measure(self, built: Built, stimulus: Stimulus) -> dict[str, float]:
        scores = {}
        if stimulus.mesh:
            surface = load_mesh(stimulus.mesh).sample(shape_metrics.CHAMFER_POINTS, self.rng)[0]
            clouds = built.points, shape_metrics.normalised(self.rng.permutation(surface))
            scores["Chamfer distance"] = shape_metrics.chamfer_distance(*clouds)
            scores["Earth Mover’s distance"] = shape_metrics.earth_movers_distance(*clouds)
        if picture := _picture(stimulus):
            scores |= self.images.score(built.view, picture)
        return scores


def _picture(stimulus: Stimulus) -> Image.Image | None:
    if stimulus.image is None:
        return None
    with Image.open(stimulus.image) as image:
        return square_on_white(image, SIZE)
