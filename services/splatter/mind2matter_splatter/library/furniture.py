"""Sweet Home 3D's furniture: `.sh3f` archives of OBJ meshes, with their real sizes and creators."""

import io
import re
import tomllib
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
import trimesh

from mind2matter.schemas.scene import Source
from mind2matter_splatter.library.assets import Asset, read_entries
from mind2matter_splatter.library.lighting import lit
from mind2matter_splatter.library.meshes import from_scene
from mind2matter_splatter.library.solid import Solid

LICENCES = {
    "Scopia.sh3f": "CC BY 3.0",
    "BlendSwap-CC-0.sh3f": "CC0",
    "BlendSwap-CC-BY.sh3f": "CC BY 3.0",
    "KatorLegaz.sh3f": "CC BY 3.0 US",
    "Reallusion.sh3f": "CC BY 3.0 US",
}


def furniture_assets(folder: Path) -> list[Asset]:
    """Pieces that `furniture.toml` names come first and in its order; the rest keep their names."""
    catalogue = tomllib.loads(Path(__file__).with_name("furniture.toml").read_text("utf-8"))
    catalogue.pop("left_out")
    pieces = {
        PurePosixPath(piece["model"]).stem + "@" + name[0] + name[-6]: (name, piece)
        for name in LICENCES
        for piece in _pieces(folder / name)
    }
    named = {
        key: (kind, nouns)
        for kind, text in catalogue.items()
        for key, nouns in read_entries(text).items()
    }
    assets = []
    for key, (archive, piece) in pieces.items():
        kind, nouns = named.get(key, ("artifact", (piece["name"],)))
        width, height, depth = (float(piece[side]) / 100 for side in ("width", "height", "depth"))
        size = width, height, depth
        source = Source(
            name=piece["name"], author=piece["creator"], licence=LICENCES[archive], pack="furniture"
        )
        assets.append(
            Asset(source, nouns, partial(_load, folder / archive, piece, size), kind, size)
        )
    return assets


def _pieces(archive: Path) -> Iterator[dict[str, str]]:
    with zipfile.ZipFile(archive) as files:
        text = files.read("PluginFurnitureCatalog.properties").decode("unicode_escape")
    pieces: dict[str, dict[str, str]] = defaultdict(dict)
    for field, number, value in re.findall(r"^(\w+)#(\d+)=(.*)", text, re.MULTILINE):
        pieces[number][field] = value.strip()
    yield from pieces.values()


def _load(archive: Path, piece: dict[str, str], size: tuple[float, float, float]) -> Solid:
    model = PurePosixPath(piece["model"].lstrip("/"))
    with zipfile.ZipFile(archive) as files:
        beside = {
            name.removeprefix(f"{model.parent}/"): files.read(name)
            for name in files.namelist()
            if name.startswith(f"{model.parent}/")
        }
    scene = trimesh.load_scene(
        io.BytesIO(beside[model.name]), file_type="obj", resolver=beside, process=False
    )
    turn = np.eye(4)
    turn[:3, :3] = np.array(piece.get("modelRotation", "1 0 0 0 1 0 0 0 1").split(), float).reshape(
        3, 3
    )
    solid = from_scene(scene).transformed(turn)
    stretch = np.diag([*(np.array(size) / np.maximum(solid.extent, 1e-9)), 1])
    return lit(solid.transformed(stretch).normalised())
