"""A sheet of labelled pictures, to judge many exemplars at a glance."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image, ImageDraw

from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.library.catalogue import Exemplar

CELL = 150  # pixels
LABEL = 28
COLUMNS = 10
PAPER = 0.93  # not white, so that white objects show


def contact_sheet(entries: Sequence[tuple[str, Exemplar | None]]) -> Image.Image:
    """Each exemplar from the front right, over its label and what it is."""
    columns = min(len(entries), COLUMNS)
    rows = -(-len(entries) // columns)
    sheet = Image.new("RGB", (columns * CELL, rows * (CELL + LABEL)), (round(255 * PAPER),) * 3)
    pen = ImageDraw.Draw(sheet)
    for number, (label, exemplar) in enumerate(entries):
        left, top = number % columns * CELL, number // columns * (CELL + LABEL)
        if exemplar:
            sheet.paste(_picture(exemplar), (left, top))
        found = f"{exemplar.source.name} ({exemplar.source.pack})" if exemplar else "no exemplar"
        for line, (text, ink) in enumerate([(label, "black"), (found, "dimgrey")]):
            pen.text((left + CELL / 2, top + CELL + 12 * line), text[:30], ink, anchor="ma")
    return sheet


def _picture(exemplar: Exemplar) -> Image.Image:
    solid = exemplar.load()
    radius = float(np.linalg.norm(solid.vertices, axis=1).max())
    rgb, alpha = solid.render(orbit(torch.tensor([28.0]), 18, framing_distance(radius), CELL))
    over_paper = rgb[0] + PAPER * (1 - alpha[0, ..., None])
    return Image.fromarray((255 * over_paper.clip(0, 1)).round().astype(np.uint8))
