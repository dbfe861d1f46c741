"""The model folder: what `train` writes and the services load. JSON and safetensors, no pickle."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError, UnavailableError
from mind2matter.schemas.base import Message
from mind2matter.schemas.decoding import Scores
from mind2matter.settings import Settings

FORMAT_VERSION = 1
CARD = "model.json"
ENCODER_WEIGHTS = "encoder.safetensors"
MAPPER_WEIGHTS = "mapper.safetensors"


class TrainingRun(Message):
    """A recording that the model has seen, and so must not be scored on."""

    name: str
    trials: int
    fingerprints: str = Field(repr=False, description="See `mind2matter.eeg.fingerprints`.")


class Recipe(Message):
    """How the networks are trained. Equation numbers are the Mind2Matter paper's."""

    epochs: PositiveInt = Field(100, description="At most; training stops early.")
    patience: PositiveInt = Field(8, description="Epochs without a better validation loss.")
    batch_size: int = Field(64, ge=2)
    learning_rate: PositiveFloat = 1e-3
    contrastive_weight: float = Field(0.5, description="Lambda 1 of equation 7.")
    margin_weight: float = Field(0.5, description="Lambda 2 of equation 7; 0 is the ablation.")
    graph_attention: bool = True
    seed: int = Field(0, ge=0, lt=2**32)


class ModelCard(Message):
    """Everything about a model but its weights."""

    format_version: int = FORMAT_VERSION
    input: InputSpec
    labels: list[str] = Field(min_length=2)
    events: dict[str, str] = Field(description="The label of each event code in training.")
    window: float | None = Field(description="Seconds, where recordings were cut without markers.")
    encoder: str
    encoder_sha256: str = Field(description="Of the weights that this card describes.")
    embedding_target: str
    embedding_kind: Literal["text", "image"]
    embedding_size: int
    language_model: str
    captioned: bool = Field(description="Whether the folder holds a mapper.")
    label_in_prompt: bool = Field(True, description="False is the paper's no-label ablation.")
    simulated: bool
    confounded: bool
    recipe: Recipe
    runs: list[TrainingRun]
    scores: Scores


def read_card(folder: Path) -> ModelCard:
    """Read a folder's card strictly."""
    path = folder / CARD
    if not path.is_file():
        raise unloadable(folder, f"it has no {CARD}; `mind2matter train --out DIR` writes one")
    try:
        fields = json.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format_version") != FORMAT_VERSION:
            raise unloadable(
                folder,
                f"its format_version is {fields.get('format_version')} and this version reads "
                f"{FORMAT_VERSION}; train it again",
            )
        return ModelCard.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise unloadable(folder, f"{CARD} is wrong at '{field}': {first['msg']}") from None
    except ValueError as error:
        raise unloadable(folder, f"{CARD} is not JSON ({error})") from None


def write_card(folder: Path, card: ModelCard) -> None:
    """Write a folder's card."""
    (folder / CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")


def served_models(settings: Settings) -> dict[str, tuple[Path, ModelCard]]:
    """The folder and card of each configured model, by name, checked against the running parts."""
    models: dict[str, tuple[Path, ModelCard]] = {}
    for folder in settings.models:
        name = model_name(folder)
        if name in models:
            raise unloadable(
                folder, f"{models[name][0]} is also named '{name}'; rename one of the folders"
            )
        card = read_card(folder)
        check_parts(folder, card, settings)
        models[name] = folder, card
    return models


def model_name(folder: Path) -> str:
    """A model is named after its folder."""
    return folder.name if folder.name not in ("", "..") else folder.resolve().name


def part_id(model: str) -> str:
    """A hub id as it is, and a folder by a path that holds in any working directory."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


def other_parts(card: ModelCard, settings: Settings) -> dict[str, str]:
    """The settings that must change for a model to be served, with their values."""
    trained = {
        f"{card.embedding_kind}_target": card.embedding_target,
        "language_model": card.language_model,
    }
    return {
        setting: value
        for setting, value in trained.items()
        if part_id(getattr(settings, setting)) != part_id(value)
    }


def check_parts(folder: Path, card: ModelCard, settings: Settings) -> None:
    """Refuse a model trained for another embedding target or language model than those running."""
    for setting, value in other_parts(card, settings).items():
        raise UnavailableError(
            "model_mismatch",
            f"The model in {folder} was trained for the {setting.replace('_', ' ')} {value}, but "
            f"{getattr(settings, setting)} is configured. Set MIND2MATTER_{setting.upper()}="
            f"{value}, or make a model for these parts with `mind2matter train --profile "
            f"{settings.profile}`.",
        )


def check_destination(folder: Path, overwrite: bool) -> None:
    """Refuse a place where writing a model would cost the user something."""
    if folder.exists() and not folder.is_dir():
        raise InputError("bad_out", f"--out {folder} is a file; name a new folder.")
    held = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if not held:
        return
    if not {CARD, ENCODER_WEIGHTS} <= held:
        raise InputError(
            "bad_out", f"--out {folder} holds files that are not a model; name a new folder."
        )
    if not overwrite:
        raise InputError(
            "bad_out",
            f"--out {folder} already holds a model; name a new folder, or pass --overwrite.",
        )


@contextmanager
def new_model_folder(folder: Path, overwrite: bool = False) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` only if the block ends without an error."""
    folder = folder.resolve()
    check_destination(folder, overwrite)
    draft = folder.with_name(f".{folder.name}.{secrets.token_hex(4)}")
    draft.mkdir(parents=True)
    try:
        yield draft
        for path in draft.iterdir():  # safetensors writes files that only their owner may read
            shutil.copymode(draft / CARD, path)
        check_destination(folder, overwrite)
        if folder.exists():
            _swap_files(draft, folder)
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _swap_files(draft: Path, folder: Path) -> None:
    # The card goes first and comes last, so that a mixture of two models never loads.
    for name in (CARD, MAPPER_WEIGHTS):
        (folder / name).unlink(missing_ok=True)
    shutil.rmtree(folder / "view", ignore_errors=True)  # it was trained on the old model's EEG
    for path in sorted(draft.iterdir(), key=lambda path: path.name == CARD):
        shutil.move(path, folder / path.name)


def unloadable(folder: Path, cause: str) -> UnavailableError:
    return UnavailableError("bad_model", f"Cannot load the model in {folder}: {cause}.")
