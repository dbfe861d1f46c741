"""`train --route view`: add the view route to a model, which is trained first if there is none."""

import argparse
import tempfile
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from pydantic import ValidationError

from mind2matter.eeg.channels import listed
from mind2matter.errors import InputError
from mind2matter.model_folder import CARD, ModelCard, check_destination, read_card
from mind2matter.schemas.scene import Source
from mind2matter.settings import Settings
from mind2matter.validation import describe_faults
from mind2matter.view_folder import VIEW, ViewCard, ViewRecipe, new_view_route, routes
from mind2matter_cli.configuration import configure
from mind2matter_cli.progress import show_progress
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.experiment import write_experiment
from mind2matter_cli.training.options import training_options
from mind2matter_cli.training.session import checked_study, train
from mind2matter_cli.view.flags import TRAINING
from mind2matter_encoder.training.fitter import Progress
from mind2matter_encoder.training.stimulus_targets import all_have
from mind2matter_encoder.training.study import Study
from mind2matter_encoder.trials import Trials
from mind2matter_encoder.view.training import Pools, fit_coder
from mind2matter_splatter.priors.weights import Placement
from mind2matter_splatter.view.diffusion import CodeDiffusion
from mind2matter_splatter.view.features import embed, load_feature_network
from mind2matter_splatter.view.pictures import mean_colour, picture_fingerprint, read_picture
from mind2matter_splatter.view.regions import load_segmenter
from mind2matter_splatter.view.training import fit_autoencoder, fit_denoiser

HELD_PIXELS = 2**25  # of stimuli; more of them are read again when needed
OPENMOJI = Source(name="stimuli", author="OpenMoji", licence="CC BY-SA 4.0", pack="openmoji")


def add_view_route(args: argparse.Namespace) -> None:
    settings, recipe = configure(args), _recipe(args)
    adding = (args.out / CARD).is_file() and not args.overwrite
    if not adding:
        check_destination(args.out, args.overwrite)
    elif "view" in routes(args.out):
        raise InputError(
            "bad_out",
            f"--out {args.out} already has a view route. Delete {args.out / VIEW} to train that "
            "again, or pass --overwrite to train the whole model again.",
        )
    with tempfile.TemporaryDirectory() as scratch:
        study = _study(args, Path(scratch))
        if adding:
            _check_fit(study, read_card(args.out), args.out)
        trainer = Trainer(study, recipe, settings)  # what cannot load fails before any training
        if not adding:
            train(args)
        with show_progress() as progress, new_view_route(args.out, trainer.card) as draft:
            trainer.fit(draft, progress)
    print(
        f"Added the view route to {args.out}, from {len(study.stimuli)} pictures. It has no score "
        "yet: `mind2matter evaluate --route view` gives one, on runs that it has not seen."
    )


class Trainer:
    """The encoder, then the autoencoder where there is none, then the denoiser."""

    def __init__(self, study: Study, recipe: ViewRecipe, settings: Settings) -> None:
        torch.manual_seed(recipe.seed)
        self.study, device = study, Placement.of(settings).device
        paths = [stimulus.image for stimulus in study.stimuli if stimulus.image]
        self.card = ViewCard(
            input=study.spec,
            labels=study.labels,
            pictures=[picture_fingerprint(path) for path in paths],
            image_target=settings.image_target,
            base=settings.view_diffusion,
            recipe=recipe,
            runs=study.sources,
            sources=[OPENMOJI] if study.simulated else [],
        )
        self.model = CodeDiffusion.start(settings.view_diffusion).to(device)
        self.features = load_feature_network(settings)
        self.segment = load_segmenter(settings, self.features)
        side = self.model.resolution
        self.picture = lru_cache(HELD_PIXELS // side**2)(
            lambda number: read_picture(paths[number], side).to(device)
        )

    def fit(self, draft: Path, progress: Progress) -> None:
        recipe, count = self.card.recipe, len(self.study.stimuli)
        torch.manual_seed(recipe.seed)

        def stage(name: str, start: float, end: float, done: float) -> None:
            progress(f"view {name}", start + done * (end - start))

        trials = self._trials()
        pools = Pools(trials, recipe.seed)
        colours = torch.stack([mean_colour(self.picture(n)) for n in range(count)]).cpu()
        encoding = partial(stage, "encoder", 0, 0.1)
        coder = fit_coder(trials, pools, colours, recipe.encoder_steps, encoding)
        coder.save(draft)

        @torch.no_grad()
        def draw_codes(size: int) -> tuple[torch.Tensor, Sequence[int]]:
            patches, shown = pools.draw(size)
            return coder.network(patches).codes, shown.tolist()

        if not self.model.base:
            compressing = partial(stage, "autoencoder", 0.1, 0.45)
            fit_autoencoder(self.model, self.picture, count, recipe.autoencoder_steps, compressing)
        fit_denoiser(
            self.model,
            self.picture,
            draw_codes,
            self.segment,
            self.features,
            recipe.region_weight,
            recipe.diffusion_steps,
            partial(stage, "diffusion", 0.45, 1),
        )
        self.model.save(draft)

    @torch.no_grad()
    def _trials(self) -> Trials:
        study, target = self.study, self.card.image_target
        rows = [embed(self.picture(n)[None], target).cpu() for n in range(len(study.stimuli))]
        targets = np.concatenate(rows)
        return Trials(
            study.spec, study.windows, study.shown, study.runs, study.stimulus_labels, targets
        )


def _recipe(args: argparse.Namespace) -> ViewRecipe:
    given = {name: getattr(args, name) for name in (*TRAINING, "seed")}
    try:
        return ViewRecipe(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = [f | {"loc": [f"--{f['loc'][0]}".replace("_", "-")]} for f in error.errors()]
        raise InputError("bad_option", describe_faults(faults)) from None


def _study(args: argparse.Namespace, scratch: Path) -> Study:
    options = training_options(args)
    if args.simulate and not (args.files or args.stimuli):
        write_experiment(Design(test_runs=0, images=True), scratch)
        files = {"files": [scratch / "train"], "stimuli": scratch / "stimuli.csv"}
        args = argparse.Namespace(**vars(args) | files | {"simulate": False})
    study = checked_study(args, options)
    if not all_have(study.stimuli, "image"):
        raise InputError(
            "bad_stimuli",
            "--route view learns to draw what was shown, so it needs --stimuli TABLE with an image "
            "column.",
        )
    return study


def _check_fit(study: Study, card: ModelCard, folder: Path) -> None:
    """Both routes read one request, and one verdict stands for both."""
    ours, theirs = study.spec.model_dump(), card.input.model_dump()
    differences = [f"{n} {theirs[n]}, not {ours[n]}" for n in ours if ours[n] != theirs[n]]
    if unknown := sorted(set(study.labels) - set(card.labels)):
        differences.append(f"no label {listed(unknown)}")
    if differences:
        raise InputError(
            "bad_out",
            f"The model in {folder} has {'; '.join(differences)}. Give the files and flags that it "
            "was trained with, or name a new folder.",
        )
