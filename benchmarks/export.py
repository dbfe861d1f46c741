"""What writing a scene's files costs at each quality's turntable size.

python -m benchmarks.export [PLY]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from benchmarks.rasteriser import surface
from mind2matter_splatter.export.compact import write_compact
from mind2matter_splatter.export.ply import read_ply, write_ply
from mind2matter_splatter.export.turntable import write_turntable
from mind2matter_splatter.render import warm_up
from mind2matter_splatter.scene_files import TURNTABLES
from mind2matter_splatter.splats import Splats


def sphere(count: int = 16_000) -> Splats:
    torch.manual_seed(0)
    means, quats, scales, opacities = surface(count).values()
    return Splats(means, quats, scales.log(), opacities.logit(1e-4), (4 * means).sin() / 2 + 0.5)


def milliseconds(write: Callable[[], None], threads: int) -> float:
    torch.set_num_threads(threads)
    taken = []
    for _ in range(3):
        start = time.perf_counter()
        write()
        taken.append(1000 * (time.perf_counter() - start))
    return statistics.median(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ply", type=Path, nargs="?", help="by default, a patterned sphere")
    path = parser.parse_args().ply
    splats = read_ply(path) if path else sphere()
    warm_up("cpu")
    with tempfile.TemporaryDirectory() as folder:
        file, preview = Path(folder, "file"), Path(folder, "preview.png")
        writers = {"PLY": partial(write_ply, splats, file)}
        writers["Compressed PLY"] = partial(write_compact, splats, file)
        for quality, (size, frames) in TURNTABLES.items():
            name = f"`{quality}` turntable: {frames} frames of {size} px"
            writers[name] = partial(write_turntable, splats, file, preview, size, frames)

        print(f"{len(splats):,} splats; median ms.\n")
        print("| File | One core | Two cores | kB |\n|---|---|---|---|")
        for name, write in writers.items():
            one, two = milliseconds(write, 1), milliseconds(write, 2)
            print(f"| {name} | {one:.0f} | {two:.0f} | {file.stat().st_size / 1000:.0f} |")


if __name__ == "__main__":
    main()
