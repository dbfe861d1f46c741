"""Measure a scene, of either route, against the stimulus."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch
from torch import Tensor

from mind2matter.eeg.stimuli import Stimulus
from mind2matter_cli.evaluation import shape_metrics
from mind2matter_cli.view.judge import Judge, colour_error, framed
from mind2matter_cli.view.paper_metrics import PaperMetrics
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.library.meshes import load_mesh
from mind2matter_splatter.optimise.part import Shape
from mind2matter_splatter.splats import Splats
from mind2matter_splatter.view.pictures import not_white

ANGLES = (0, 20, 45, 70)  # degrees from the front, as in the paper
SIDES = (0, 90, 180, 270)
SIZE, ELEVATION = 224, 10.0
POINTS = 10_000
THINNEST = "Least share of the true extent"


def renders(splats: Splats, azimuths: Sequence[int]) -> Tensor:
    """[azimuths, SIZE, SIZE, 3], on white."""
    shape = Shape.around(splats)
    distance = framing_distance(float(shape.extent.norm()) / 2)
    cameras = orbit(torch.tensor(azimuths), ELEVATION, distance, SIZE)
    return shape.splats.render(cameras, torch.ones(3)).clamp(0, 1).cpu()


class SceneScorer:
    def __init__(self, judge: Judge, paper: PaperMetrics | None) -> None:
        self.judge, self.paper = judge, paper
        labels = {each.mesh: each.label for each in judge.stimuli if each.mesh}
        self.solids = {path: load_mesh(path) for path in labels}
        self.outlines = []  # of each true shape from 90°, with its label
        for path, solid in self.solids.items():
            distance = framing_distance(float(np.linalg.norm(solid.extent)) / 2)
            alpha = solid.render(orbit(torch.tensor([90]), ELEVATION, distance, SIZE))[1][0]
            silhouette = torch.from_numpy(1 - alpha)[..., None].expand(-1, -1, 3)
            self.outlines.append((not_white(framed(silhouette)), labels[path]))

    def score(self, splats: Splats, stimulus: Stimulus) -> dict[str, float]:
        picture, sides = self.judge.picture(stimulus), renders(splats, SIDES)
        scores = {"Colour error, four sides": fmean(colour_error(side, picture) for side in sides)}
        paper = defaultdict(list)
        for angle, view in zip(ANGLES, renders(splats, ANGLES), strict=True):
            right, distance = self.judge.recognise(view, stimulus)
            scores |= {f"Distance at {angle}°": distance, f"Right object at {angle}°": right}
            if self.paper:
                for name, value in self.paper.of_pair(framed(view), framed(picture)).items():
                    paper[name].append(value)
        scores |= {f"{name}, four angles": fmean(values) for name, values in paper.items()}
        if stimulus.mesh:
            scores |= self._shape_scores(splats.to("cpu"), sides[1], stimulus)
        return {name: float(value) for name, value in sorted(scores.items())}

    def _shape_scores(self, splats: Splats, side: Tensor, stimulus: Stimulus) -> dict[str, float]:
        assert stimulus.mesh is not None
        solid, rng = self.solids[stimulus.mesh], np.random.default_rng(0)
        extent = Shape.around(splats).extent.numpy()
        clouds = shape_metrics.sample_splats(splats, rng)[:POINTS], solid.sample(POINTS, rng)[0]
        outline = not_white(framed(side))
        _, label = max(self.outlines, key=lambda each: _overlap(outline, each[0]))
        return {
            THINNEST: (extent / extent.max() / solid.extent).min(),
            "Right outline at 90°": label.casefold() == stimulus.label.casefold(),
            "Chamfer distance": shape_metrics.chamfer_distance(
                *map(shape_metrics.normalised, clouds)
            ),
        }


def _overlap(first: Tensor, second: Tensor) -> float:
    return float((first & second).sum() / (first | second).sum().clamp(min=1))
