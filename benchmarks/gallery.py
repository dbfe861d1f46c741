"""Build the scenes of the docs' gallery, and write its page, pictures and credits.

python -m benchmarks.gallery
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image

from mind2matter.schemas.scene import Quality, Source
from mind2matter.settings import Settings
from mind2matter_layout.planner import Planner
from mind2matter_splatter.export.framing import framed_orbit
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.export.turntable import pictures
from mind2matter_splatter.scene import SceneBuilder
from mind2matter_splatter.splats import Splats

DOCS = Path(__file__).parents[1] / "docs"
CAPTIONS = [
    "A butterfly perched on a flower.",
    "A cat sitting on a chair.",
    "A dog under a wooden table.",
    "A red car beside a tree on the grass.",
    "Three apples on a plate.",
    "A laptop and a lamp on a desk.",
    "A helicopter flying above a house.",
    "A blue armchair to the left of a grand piano on a wooden floor.",
    "Two elephants in front of a palm tree on the sand.",
    "Flowers in a vase.",
    "A teddy bear lies on a bed.",
    "A pizza on a plate next to a cup of coffee.",
]
ON_THE_README = CAPTIONS[0], CAPTIONS[1], CAPTIONS[3]
INTRODUCTION = """# Gallery

Twelve captions, each seen from the front, right, back and left. They are `standard` scenes of the
`cpu` profile with the library's packs, so every object is retrieved, and no EEG is involved.
`make gallery` writes this page. Each picture is under the licences credited beneath it.
"""


class Studio:
    def __init__(self) -> None:
        self.planner, self.builder = Planner(Settings()), SceneBuilder(Settings())

    def build(self, caption: str, quality: Quality = "standard") -> tuple[Splats, list[Source]]:
        layout = self.planner.plan(caption)
        with TemporaryDirectory() as folder:
            scene = self.builder.build(caption, layout, quality, 0, Path(folder), lambda *_: None)
            return read_ply(Path(folder, scene.files["ply"])), scene.provenance.sources


def turn(splats: Splats, views: int, size: int) -> list[np.ndarray]:
    return list(pictures(splats, framed_orbit(splats, torch.arange(views) * 360 / views, size)))


def side_by_side(images: Sequence[np.ndarray]) -> Image.Image:
    return Image.fromarray(np.hstack(images))


def main() -> None:
    studio, page, turns = Studio(), [INTRODUCTION], []
    (DOCS / "images" / "gallery").mkdir(parents=True, exist_ok=True)
    for number, caption in enumerate(CAPTIONS, start=1):
        splats, sources = studio.build(caption)
        picture = f"images/gallery/{number:02}.webp"
        side_by_side(turn(splats, 4, 320)).save(DOCS / picture, quality=85)
        credits = "; ".join(f"{each.name} by {each.author} ({each.licence})" for each in sources)
        page.append(f"### {caption}\n\n![{caption}]({picture})\n\n<sub>{credits}</sub>\n")
        if caption in ON_THE_README:
            turns.append(turn(splats, 60, 280))
    (DOCS / "gallery.md").write_text("\n".join(page), encoding="utf-8")
    first, *rest = map(side_by_side, zip(*turns, strict=True))
    first.save(
        DOCS / "images" / "turntables.webp", save_all=True, append_images=rest, duration=80, loop=0
    )


if __name__ == "__main__":
    main()
