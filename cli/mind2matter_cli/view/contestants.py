"""Ways from the same viewings to splats: the view route, its ablations, and the caption route."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from torch import Tensor

from mind2matter.schemas.scene import Quality
from mind2matter.settings import Settings
from mind2matter_encoder.model import Model
from mind2matter_encoder.view.coder import Coder
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.scene import SceneBuilder
from mind2matter_splatter.splats import Splats
from mind2matter_splatter.view.builder import ViewBuilder, ViewRoute
from mind2matter_splatter.view.losses import Weights

Contestant = Callable[[np.ndarray], Splats]  # takes preprocessed viewings of one thing

ABLATIONS = {
    "No reference loss": Weights(reference=0),
    "No SDS": Weights(sds=0),
    "No alignment": Weights(alignment=0),
    "No colour loss": Weights(colour=0),
}


@dataclass(frozen=True)
class ViewContestant:
    model: Model
    coder: Coder
    route: ViewRoute
    quality: Quality
    seed: int
    weights: Weights

    @classmethod
    def load(cls, folder: Path, builder: ViewBuilder, quality: Quality, seed: int) -> Self:
        model = Model.load(folder)
        return cls(
            model, Coder.load(folder, model.card), builder.load(folder), quality, seed, Weights()
        )

    def ablations(self) -> dict[str, Contestant]:
        return {name: replace(self, weights=weights) for name, weights in ABLATIONS.items()}

    def draw(self, windows: np.ndarray) -> Tensor:
        return self.route.draw(self.coder.encode(windows), self.seed).cpu()

    def __call__(self, windows: np.ndarray) -> Splats:
        view = self.coder.encode(windows)
        drawn = self.route.draw(view, self.seed)
        label = _decode(self.model, windows)[0]
        return self.route.lift(drawn, view, label, self.quality, self.seed, self.weights)


def _decode(model: Model, windows: np.ndarray) -> tuple[str, list[float]]:
    pooled = model.pool(model.read(windows))
    return model.card.labels[pooled.probabilities.argmax()], pooled.embedding.tolist()


def caption_route(folder: Path, settings: Settings, quality: Quality, seed: int) -> Contestant:
    from mind2matter.language_model import load_language_model
    from mind2matter_captioner.captioner import Captioner
    from mind2matter_layout.planner import Planner

    model = Model.load(folder)
    settings = settings.model_copy(update={"language_model": model.card.language_model})
    captioner = Captioner(folder, model.card, load_language_model(settings))
    planner, builder = Planner(settings), SceneBuilder(settings)

    def build(windows: np.ndarray) -> Splats:
        label, embedding = _decode(model, windows)
        caption = captioner.caption(embedding, label)
        with tempfile.TemporaryDirectory() as name:
            layout, out = planner.plan(caption), Path(name)
            scene = builder.build(caption, layout, quality, seed, out, lambda *_: None)
            end = max(box.splats[1] for box in scene.layout.objects if box.splats)
            return read_ply(out / scene.files["ply"]).take(slice(end))  # without the ground

    return build
