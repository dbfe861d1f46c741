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
from mind2matter_splatter.library.assets import LITERAL, Asset, plain_name, read_entries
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
    """The pieces that `furniture.toml` chooses, then those whose names it leaves unclaimed."""
    catalogue = tomllib.loads(Path(__file__).with_name("furniture.toml").read_text("utf-8"))
    claimed = {name.lower() for name in read_entries(catalogue.pop("left_out"))}
    pieces = [piece for archive in LICENCES for piece in _pieces(folder / archive)]
    by_key = {}
    for piece in pieces:
        model = PurePosixPath(piece["model"])
        by_key[model.stem] = by_key[f"{model.parts[1]}/{model.stem}"] = piece

    assets, chosen = [], set()
    for kind, text in catalogue.items():
        for key, nouns in read_entries(text).items():
            if key in by_key:  # Debian's revisions of the package may differ
                assets.append(_asset(by_key[key], nouns, kind))
                chosen.add(by_key[key]["id"])
            claimed.update(plain_name(noun) for noun in nouns)
    rest = (p for p in pieces if p["id"] not in chosen and p["name"].lower() not in claimed)
    return assets + [_asset(piece, (LITERAL + piece["name"],), "artifact") for piece in rest]


def _asset(piece: dict[str, str], nouns: tuple[str, ...], kind: str) -> Asset:
    width, height, depth = (float(piece[side]) / 100 for side in ("width", "height", "depth"))
    source = Source(
        name=plain_name(nouns[0]).lower(),
        author=piece["creator"],
        licence=LICENCES[Path(piece["archive"]).name],
        pack="furniture",
    )
    size = width, height, depth
    return Asset(source, nouns, partial(_load, piece, size), kind, size)


def _pieces(archive: Path) -> Iterator[dict[str, str]]:
    with zipfile.ZipFile(archive) as files:
        text = files.read("PluginFurnitureCatalog.properties").decode("unicode_escape")
    pieces: dict[str, dict[str, str]] = defaultdict(lambda: {"archive": str(archive)})
    for field, number, value in re.findall(r"^(\w+)#(\d+)=(.*)", text, re.MULTILINE):
        pieces[number][field] = value.strip()
    yield from pieces.values()


def _load(piece: dict[str, str], size: tuple[float, float, float]) -> Solid:
    model = PurePosixPath(piece["model"].lstrip("/"))
    with zipfile.ZipFile(piece["archive"]) as files:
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
