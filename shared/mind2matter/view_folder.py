"""The view route's part of a model folder: the subfolder `view`, with a card of its own."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from pydantic import Field, PositiveInt, ValidationError

from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError
from mind2matter.model_folder import TrainingRun, unloadable
from mind2matter.schemas.base import Message
from mind2matter.schemas.scene import Source
from mind2matter.schemas.view import Route
from mind2matter.validation import describe_faults

VIEW = "view"
VIEW_CARD = "view.json"
CODES = 4, 64  # tokens, width


class ViewRecipe(Message):
    """How the view route is trained."""

    encoder_steps: PositiveInt = 800
    autoencoder_steps: PositiveInt = Field(1500, description="Unused with a pretrained model.")
    diffusion_steps: PositiveInt = 1000
    region_weight: float = Field(1.0, ge=0, description="Of equation 3; 0 is the ablation.")
    seed: int = Field(0, ge=0, lt=2**32)


class ViewCard(Message):
    """Everything about a view route but its weights."""

    input: InputSpec
    labels: list[str]
    pictures: list[str] = Field(description="The fingerprint of each stimulus image in training.")
    image_target: str
    base: str = Field(description="The diffusion model that was fine-tuned; empty for none.")
    recipe: ViewRecipe
    runs: list[TrainingRun]
    sources: list[Source] = Field(description="Credits for the stimuli, which results resemble.")
    files: dict[str, str] = Field({}, description="The SHA-256 of each file of the route.")

    @property
    def version(self) -> str:
        return sha256(repr(sorted(self.files.items())).encode()).hexdigest()[:16]


def routes(folder: Path) -> list[Route]:
    """The routes that a model folder holds."""
    return ["caption", "view"] if (folder / VIEW).is_dir() else ["caption"]


def no_view_route(name: str) -> InputError:
    return InputError(
        "no_route",
        f"route is 'view', but the model {name!r} has only the 'caption' route. Add the other with "
        "`mind2matter train FILE... --stimuli TABLE --route view --out MODEL_FOLDER`, where the "
        "table names each stimulus's image.",
    )


def read_view_card(folder: Path) -> ViewCard:
    """The card of a model folder's view route, whose files are all present and its own."""
    try:
        card = ViewCard.model_validate_json((folder / VIEW / VIEW_CARD).read_bytes())
    except FileNotFoundError:
        raise unloadable(folder, f"it has no {VIEW}/{VIEW_CARD}") from None
    except ValidationError as error:
        faults = describe_faults(error.errors())
        raise unloadable(folder, f"{VIEW}/{VIEW_CARD} is wrong: {faults}") from None
    for name, digest in card.files.items():
        path = folder / VIEW / name
        if not path.is_file() or _digest(path) != digest:
            raise unloadable(folder, f"{VIEW}/{name} is missing, damaged, or another model's")
    return card


@contextmanager
def new_view_route(folder: Path, card: ViewCard) -> Iterator[Path]:
    """Yield a folder to fill, which joins the model only if the block ends without an error."""
    draft = folder / f".{VIEW}.{secrets.token_hex(4)}"
    draft.mkdir()
    try:
        yield draft
        paths = sorted(draft.iterdir())
        card = card.model_copy(update={"files": {path.name: _digest(path) for path in paths}})
        (draft / VIEW_CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
        for path in paths:  # safetensors writes files that only their owner may read
            shutil.copymode(draft / VIEW_CARD, path)
        draft.rename(folder / VIEW)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()
