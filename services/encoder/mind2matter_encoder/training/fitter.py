"""Fit encoders under one recipe, with progress and checkpoints."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from mind2matter.model_folder import Recipe
from mind2matter_encoder.encoders import encoder_class
from mind2matter_encoder.encoders.base import Encoder, Fitting
from mind2matter_encoder.trials import Trials

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is


@dataclass(frozen=True)
class Fitter:
    recipe: Recipe
    device: str
    checkpoints: Path | None
    progress: Progress

    def fit(
        self, name: str, trials: Trials, stage: str, done: float, validation: Trials | None = None
    ) -> Encoder:
        def report(detail: str) -> None:
            self.progress(f"{name}, {stage}: {detail}", done)

        fitting = Fitting(name, self.recipe, self.device, validation, report=report)
        if self.checkpoints:
            fitting = replace(fitting, checkpoint=self.checkpoints / f"{name} {stage}.safetensors")
        report(f"{len(trials)} trials")
        return encoder_class(name).fit(trials, fitting)
