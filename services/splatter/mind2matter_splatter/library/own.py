"""The user's own meshes and cut-out images.

Each is checked once and stored as a solid in one file, so the originals may move, and a running
worker never sees half of one.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from mind2matter.errors import InputError, NotFoundError
from mind2matter.schemas.scene import Source
from mind2matter.words.phrases import split_words
from mind2matter_splatter.library.assets import OWN, Asset
from mind2matter_splatter.library.cutouts import IMAGE_SUFFIXES, load_cutout
from mind2matter_splatter.library.inflation import SHAPES
from mind2matter_splatter.library.meshes import MESH_SUFFIXES, load_mesh
from mind2matter_splatter.library.solid import Solid

log = logging.getLogger(__name__)

ARRAYS = [field.name for field in fields(Solid) if field.name != "textures"]
UNREAD_SUFFIXES = (
    ".fbx",
    ".blend",
    ".dae",
    ".3ds",
    ".usdz",
    ".max",
    ".svg",
    ".gif",
    ".bmp",
    ".tif",
)
# Words of a file's name that say nothing of the object, as in "chair_final_v2" or "scene.gltf".
FILLER = re.compile(r"v?\d+[dk]?|scene|models?|mesh|untitled|source|final|copy|lowpoly")


@dataclass(frozen=True)
class Intake:
    """What the user says of the files that they add."""

    author: str = "not stated"
    licence: str = "not stated"
    shape: str = "round"  # of `inflation.SHAPES`, for images
    z_up: bool = False  # for meshes


def find_files(place: Path) -> list[Path]:
    """The meshes and images at or under `place`, less the images that are textures of meshes."""
    paths = [place] if place.is_file() else sorted(_visible_files(place))
    references = b" ".join(
        path.read_bytes() for path in paths if path.suffix.lower() in (".mtl", ".gltf")
    )

    def is_texture(path: Path) -> bool:
        names = (
            re.escape(os.fsencode(name)) for name in (path.name, quote(os.fsencode(path.name)))
        )
        return bool(re.search(rb'[\s"/\\](%b)' % b"|".join(names), references, re.IGNORECASE))

    return [
        path
        for path in paths
        if path.suffix.lower() in MESH_SUFFIXES + UNREAD_SUFFIXES
        or (path.suffix.lower() in IMAGE_SUFFIXES and not is_texture(path))
    ]


def add_file(library_dir: Path, path: Path, intake: Intake) -> Source:
    """Add one object, named after its file. Adding the same file again replaces it."""
    name = object_name(path)
    if path.suffix.lower() in MESH_SUFFIXES:
        solid = load_mesh(path, z_up=intake.z_up)
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        solid = load_cutout(path, SHAPES[intake.shape])
    else:
        raise InputError(
            "broken_asset", f"{path} is in a format that is not read; use .glb or .png"
        )
    source = Source(name=name, author=intake.author, licence=intake.licence, pack=OWN)
    arrays = {field: getattr(solid, field) for field in ARRAYS}
    arrays |= {f"texture{slot}": texture for slot, texture in enumerate(solid.textures)}
    stored = library_dir / OWN / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
    stored.parent.mkdir(parents=True, exist_ok=True)
    contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
    stored.write_bytes(save(contiguous, source.model_dump()))
    stored.replace(stored.with_suffix(".safetensors"))
    return source


def object_name(path: Path) -> str:
    """'RedChair_02.glb' is a red chair, and so is 'red chair/scene.gltf'."""
    for part in (path.stem, *(folder.name for folder in path.absolute().parents[:2])):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{2})(?=\d)", " ", part)
        spaced = re.sub(r"(?i)(low|high)[ _-]poly", " ", spaced)
        words = [word for word in split_words(spaced) if not FILLER.fullmatch(word)]
        while len(words) > 1 and len(words[-1]) == 1:  # "chair_a", "chair_b"
            words.pop()
        if words:
            return " ".join(words)
    raise InputError("broken_asset", f"{path} has no name; call it what it shows, as in chair.glb")


def remove_object(library_dir: Path, name: str) -> int:
    """Remove the user's objects of that name, and count them. The original files stay."""
    wanted = " ".join(split_words(name))
    paths = [path for path, source in _sources(library_dir) if source.name == wanted]
    if not paths:
        raise NotFoundError(
            "no_such_asset",
            f"You added no {name!r}; `mind2matter library list own` shows what you did.",
        )
    for path in paths:
        path.unlink()
    return len(paths)


def stored_files(library_dir: Path) -> list[Path]:
    return sorted((library_dir / OWN).glob("*.safetensors"))


def own_assets(library_dir: Path) -> list[Asset]:
    ordered = sorted(_sources(library_dir), key=lambda pair: pair[1].name)
    return [Asset(source, (source.name,), partial(_load, path)) for path, source in ordered]


def _visible_files(folder: Path) -> Iterator[Path]:
    """Without hidden files, such as the `._chair.glb` that macOS leaves in an archive."""
    for path in folder.rglob("*"):
        if not path.is_dir() and not any(p.startswith(".") for p in path.relative_to(folder).parts):
            yield path


def _sources(library_dir: Path) -> Iterator[tuple[Path, Source]]:
    for path in stored_files(library_dir):
        try:
            with safe_open(path, "numpy") as file:
                source = Source.model_validate(file.metadata())
        except (OSError, SafetensorError, ValueError) as error:
            log.warning("%s is damaged and is left out; add its object again (%s)", path, error)
        else:
            yield path, source


def _load(path: Path) -> Solid:
    arrays = load_file(path)
    textures = tuple(arrays[f"texture{slot}"] for slot in range(len(arrays) - len(ARRAYS)))
    return Solid(**{field: arrays[field] for field in ARRAYS}, textures=textures)
