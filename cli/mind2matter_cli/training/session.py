"""One run of `train`, from its flags to a model folder."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from mind2matter.errors import InputError
from mind2matter.hub import load_tokenizer
from mind2matter.model_folder import check_destination, new_model_folder, part_id
from mind2matter.settings import Settings
from mind2matter_cli.configuration import configure
from mind2matter_cli.progress import show_progress
from mind2matter_cli.training.example import write_example
from mind2matter_cli.training.options import training_options
from mind2matter_cli.training.studies import read_study
from mind2matter_cli.training.summary import describe_model, describe_study, serve_command
from mind2matter_encoder.model import Model
from mind2matter_encoder.training.fit import (
    Options,
    check_study,
    checkpoint_name,
    fit_model,
    held_out_embeddings,
)
from mind2matter_encoder.training.fitter import Progress
from mind2matter_encoder.training.stimulus_targets import all_have, embed_stimuli
from mind2matter_encoder.training.study import Study
from mind2matter_encoder.training.validation import Validated


def train(args: argparse.Namespace) -> None:
    settings, options = configure(args), training_options(args)
    check_destination(args.out, args.overwrite)
    study = checked_study(args, options)
    print(describe_study(study), flush=True)
    captioned = all_have(study.stimuli, "caption")
    if args.no_label and not captioned:
        raise InputError("bad_option", "--no-label needs --stimuli with a caption column.")
    if args.language_model:
        settings = settings.model_copy(update={"language_model": part_id(args.language_model)})
    if args.language_model or captioned:
        load_tokenizer(settings.language_model, "--language-model")  # now, not after the encoder

    with show_progress() as progress, new_model_folder(args.out, args.overwrite) as draft:
        progress("embedding the stimuli", 0)
        targets = embed_stimuli(study.stimuli, settings, args.target)
        checkpoints = settings.cache_dir / "training" / checkpoint_name(study, targets, options)
        with _resumable(checkpoints):
            options = replace(options, checkpoints=checkpoints)
            model, held = fit_model(study, targets, settings.language_model, options, progress)
            model.save(draft)
            if captioned:
                _fit_mapper(draft, study, model, held, settings, args.mapper_steps, progress)
        if args.simulate:
            write_example(draft, study.spec)
    print(describe_model(model, held.lags))
    print(f"Wrote {args.out}. Next: {serve_command(model.card, args)}")


@contextmanager
def _resumable(checkpoints: Path) -> Iterator[None]:
    """Networks keep their state until training ends with a model or with a refusal."""
    if checkpoints.is_dir():
        print("Resuming the networks where this command was stopped.", file=sys.stderr)
    try:
        yield
    except KeyboardInterrupt:
        print("Stopped. Run the same command to resume.", file=sys.stderr)
        raise
    except InputError:
        shutil.rmtree(checkpoints, ignore_errors=True)
        raise
    shutil.rmtree(checkpoints, ignore_errors=True)


def checked_study(args: argparse.Namespace, options: Options) -> Study:
    """A file's faults are the likely cause of a refusal, so then they are part of its message."""
    warnings: list[str] = []
    try:
        study = read_study(args, options.recipe.seed, warnings.append)
        check_study(study, options)
    except InputError as error:
        raise InputError(error.code, " ".join([*warnings, error.message])) from None
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    return study


def _fit_mapper(
    folder: Path,
    study: Study,
    model: Model,
    held: Validated,
    settings: Settings,
    steps: int,
    progress: Progress,
) -> None:
    from mind2matter_captioner.training import fit_mapper

    progress("mapper", 0)
    embeddings, shown = held_out_embeddings(held)
    stimuli = [study.stimuli[index] for index in shown]
    fit_mapper(
        folder,
        embeddings,
        [stimulus.label for stimulus in stimuli],
        [stimulus.caption or stimulus.label for stimulus in stimuli],
        settings,
        target=model.card.embedding_target,
        label_in_prompt=model.card.label_in_prompt,
        steps=steps,
        seed=model.card.recipe.seed,
        progress=lambda done: progress("mapper", done),
    )
