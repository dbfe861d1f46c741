"""Pictures and shapes of the simulated stimuli: OpenMoji solids, recoloured."""

import tempfile
from pathlib import Path

import numpy as np
import torch
import trimesh
from PIL import Image

from mind2matter.settings import Settings
from mind2matter_cli.simulator.design import Pair
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.library import Library

SIZE = 224
CREDIT = "Made from OpenMoji (https://openmoji.org), and like it under CC BY-SA 4.0.\n"


def write_renders(pairs: list[Pair], folder: Path) -> list[dict[str, str]]:
    """Fill `folder`/stimuli, and return the image and mesh cells of each pair's row."""
    (folder / "stimuli").mkdir()
    (folder / "stimuli" / "CREDIT").write_text(CREDIT, encoding="utf-8")
    rows = []
    with tempfile.TemporaryDirectory() as empty:  # no packs, so every machine draws alike
        library = Library(Settings(library_dir=Path(empty)))
        for pair in pairs:
            solid = library.find(pair.prompt)[0].load()
            distance = framing_distance(float(np.linalg.norm(solid.extent)) / 2)
            rgb, alpha = solid.render(orbit(torch.zeros(1), 10.0, distance, SIZE))
            on_white = (rgb[0] + 1 - alpha[0, ..., None]).clip(0, 1)
            row = {
                "image": f"stimuli/{pair.prompt.replace(' ', '-')}.png",
                "mesh": f"stimuli/{pair.label}.glb",
            }
            Image.fromarray((255 * on_white).round().astype(np.uint8)).save(folder / row["image"])
            if not (folder / row["mesh"]).exists():
                trimesh.Trimesh(solid.vertices, solid.faces).export(folder / row["mesh"])
            rows.append(row)
    return rows
