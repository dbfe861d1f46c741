"""The library: what it retrieves, with and without packs, and how fast its solids are.

`python -m benchmarks.library [--classes TSV] [--sheets DIR]`. Whether a retrieved object is of the
right kind is judged from the contact sheets.
"""

import argparse
import csv
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import trimesh

from mind2matter.errors import InputError
from mind2matter.settings import Settings
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.library import Exemplar, Library
from mind2matter_splatter.library.contact_sheet import contact_sheet
from mind2matter_splatter.library.packs import installed_packs

POINTS = 30_000


def milliseconds(task: Callable[[], object], repeat: int = 7) -> float:
    """The least processor time of a task. Every task here runs on one thread."""
    return 1000 * min(timeit.repeat(task, timer=time.process_time, number=1, repeat=repeat))


def best(library: Library, noun: str) -> Exemplar | None:
    try:
        return library.find(noun)[0]
    except InputError:
        return None


def report_retrieval(library: Library, name: str, nouns: list[str], sheets: Path | None) -> None:
    entries = [(noun, best(library, noun)) for noun in nouns]
    missing = [noun for noun, exemplar in entries if not exemplar]
    each = milliseconds(lambda: [best(library, noun) for noun in nouns]) / len(nouns)
    print(f"{name}: {len(nouns) - len(missing)} of {len(nouns)} found, {each:.2f} ms each")
    print(f"  no exemplar: {', '.join(missing)}")
    if sheets:
        sheets.mkdir(parents=True, exist_ok=True)
        contact_sheet(entries).save(sheets / f"{name}.png")


def report_speed(library: Library, noun: str) -> None:
    asset = library.find(noun)[0].asset
    solid, rng = asset.load(), np.random.default_rng(0)
    radius = float(np.linalg.norm(solid.vertices, axis=1).max())
    cameras = orbit(torch.arange(4) * 90.0 + 30, 20, framing_distance(radius), 256)
    mesh = trimesh.Trimesh(solid.vertices, solid.faces, process=False)
    load = milliseconds(asset.load, repeat=2)
    view = milliseconds(partial(solid.render, cameras)) / len(cameras)
    ours = milliseconds(partial(solid.sample, POINTS, rng))
    peer = milliseconds(partial(trimesh.sample.sample_surface_even, mesh, POINTS, seed=0))
    print(
        f"{noun} ({asset.source.pack}, {len(solid.faces):,} triangles): load {load:.0f} ms, "
        f"256 px view {view:.1f} ms, {POINTS:,} points {ours:.0f} ms (trimesh {peer:.0f} ms)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=Path, help="a table with a column of `names`")
    parser.add_argument("--sheets", type=Path, help="a folder for the contact sheets")
    args = parser.parse_args()
    lines = Path(__file__).with_name("everyday_nouns.txt").read_text().splitlines()
    lists = {"everyday": [line for line in lines if not line.startswith("#")]}
    if args.classes:
        rows = csv.DictReader(args.classes.read_text().splitlines(), delimiter="\t")
        lists["classes"] = [row["names"].split(",")[0] for row in rows]

    with tempfile.TemporaryDirectory() as empty:
        libraries = {"pip": Settings(library_dir=Path(empty)), "installed": Settings()}
        for title, settings in libraries.items():
            start = milliseconds(partial(Library, settings), repeat=2)
            packs = ", ".join(installed_packs(settings.library_dir)) or "no packs"
            print(f"\n{title} ({packs}): starts in {start:.0f} ms")
            library = Library(settings)
            for name, nouns in lists.items():
                report_retrieval(library, f"{title}-{name}", nouns, args.sheets)
            for noun in ("house", "chair", "car"):
                report_speed(library, noun)


if __name__ == "__main__":
    main()
