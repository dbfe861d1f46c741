"""Whether time and memory keep in step with the objects, the splats and the library's size.

python -m benchmarks.growth
"""

import itertools
import statistics
import string
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from tempfile import TemporaryDirectory

import trimesh

from benchmarks.rasteriser import make_scene, surface, timings
from mind2matter.schemas.layout import Box, Layout
from mind2matter.settings import Settings
from mind2matter_splatter.library import Library
from mind2matter_splatter.library.own import Intake, add_file
from mind2matter_splatter.render import rasterize, warm_up
from mind2matter_splatter.scene import SceneBuilder

NOUNS = "teapot guitar lamp chair dog bicycle cactus drum sofa rocket clock duck"

Row = tuple[str, float, float]  # what, seconds, and bytes


def peak() -> int:
    return 1024 * getrusage(RUSAGE_SELF).ru_maxrss


def objects() -> Iterator[Row]:
    builder = SceneBuilder(Settings())
    boxes = [
        Box(prompt=noun, center=(1.5 * (i % 4), 0.5, 1.5 * (i // 4)), size=(1, 1, 1))
        for i, noun in enumerate(NOUNS.split())
    ]
    for count in 3, 12:
        with TemporaryDirectory() as folder:
            start, layout = time.perf_counter(), Layout(objects=boxes[:count])
            builder.build("", layout, "standard", 0, Path(folder), lambda *_: None)
            yield f"{count} distinct objects, `standard`", time.perf_counter() - start, peak()


def splats() -> Iterator[Row]:
    warm_up("cpu")
    before = peak()
    for count in 100_000, 1_000_000:
        scene = make_scene(surface, count, 512)
        seconds = statistics.median(ms for _ in range(3) for ms in timings(rasterize, scene, 2))
        seconds /= 1000
        yield f"{count:,} splats at 512 px, forward and backward", seconds, peak() - before


def library() -> Iterator[Row]:
    names = map("".join, itertools.product(["thing"], *[string.ascii_lowercase] * 3))
    with TemporaryDirectory() as folder:
        settings, held = Settings(library_dir=Path(folder, "library")), 0
        for count in 200, 2000:
            for name in itertools.islice(names, count - held):
                trimesh.creation.box().export(path := Path(folder, f"{name}.stl"))
                add_file(settings.library_dir, path, Intake())
            held, find = count, partial(_open_and_find, settings, name)
            seconds = min(find() for _ in range(3))
            tracemalloc.start()
            find()
            memory = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield f"Opening a library of {count:,} own objects, and finding one", seconds, memory


def _open_and_find(settings: Settings, name: str) -> float:
    start = time.perf_counter()
    Library(settings).find(name)
    return time.perf_counter() - start


def report(rows: Callable[[], Iterator[Row]]) -> None:
    for what, seconds, memory in rows():
        print(f"| {what} | {seconds:.3f} | {memory / 1e6:.0f} |", flush=True)


def main() -> None:
    print("| What | Seconds | Peak MB |\n|---|---|---|", flush=True)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        list(fresh.map(report, [objects, splats, library]))


if __name__ == "__main__":
    main()
