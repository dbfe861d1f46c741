"""The embedding that each stimulus's EEG is aligned with."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image, ImageOps

from mind2matter.eeg.channels import listed
from mind2matter.eeg.stimuli import Stimulus
from mind2matter.errors import InputError
from mind2matter.settings import Settings

Kind = Literal["text", "image"]
IMAGES_AT_ONCE = 64


@dataclass(frozen=True)
class Targets:
    model: str
    kind: Kind
    embeddings: np.ndarray  # float32 [stimuli, size], of unit length
    labels_only: bool


def all_have(stimuli: Sequence[Stimulus], field: Literal["caption", "image"]) -> bool:
    """Whether every stimulus has one. Only some having one is a mistake in the table."""
    lacking = [stimulus.label for stimulus in stimuli if getattr(stimulus, field) is None]
    if 0 < len(lacking) < len(stimuli):
        raise InputError(
            "bad_stimuli",
            f"Some stimuli have a {field} and some have none ({listed(dict.fromkeys(lacking))}); "
            "give one for all or for none.",
        )
    return not lacking


def embed_stimuli(stimuli: Sequence[Stimulus], settings: Settings, kind: Kind | None) -> Targets:
    """Images where the image model also reads text, as CLIP does; else captions; else labels."""
    from mind2matter.targets import embed_images, embed_texts

    captions, images = all_have(stimuli, "caption"), all_have(stimuli, "image")
    if kind is None:
        joint = settings.image_target == settings.text_target
        kind = "image" if images and (joint or not captions) else "text"
    if kind == "text":
        texts = [stimulus.caption or stimulus.label for stimulus in stimuli]
        embeddings = embed_texts(settings.text_target, texts)
        return Targets(settings.text_target, kind, embeddings, labels_only=not captions)
    if not images:
        raise InputError("bad_option", "--target image needs --stimuli with an image column.")
    paths = [stimulus.image for stimulus in stimuli if stimulus.image]
    batches = [
        embed_images(settings.image_target, list(map(_open, paths[i : i + IMAGES_AT_ONCE])))
        for i in range(0, len(paths), IMAGES_AT_ONCE)
    ]
    return Targets(settings.image_target, kind, np.concatenate(batches), labels_only=False)


def _open(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return ImageOps.exif_transpose(image)
