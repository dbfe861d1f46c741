"""Seconds from random points to 28 dB: our optimiser beside a textbook loop.

    python -m benchmarks.distillation [MESH ...]

Both have the same start, rasteriser, prior and cameras. The textbook loop has torch's Adam at
DreamGaussian's learning rates, and one view a step at 256 px. Scoring is not timed.
"""

import argparse
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import torch
from torch import Generator, Tensor

from benchmarks.recovery import MESHES, psnr, recover
from mind2matter_splatter.library.meshes import load_mesh
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.optimise.object_level import Watch, optimise_object
from mind2matter_splatter.optimise.sds import schedule, sds_loss
from mind2matter_splatter.optimise.start import at_random
from mind2matter_splatter.priors.base import Guide, Rates, Recipe
from mind2matter_splatter.priors.exemplar import FROM_RANDOM_POINTS, ExemplarGuide, painter
from mind2matter_splatter.splats import Splats

GOAL, SCORE_EVERY = 28, 0.25  # dB; s, or a tenth of the time so far if that is more
PATIENCE = 8  # the textbook loop is stopped at this many times our time
DREAMGAUSSIAN = Rates(means=1e-3, quats=0.005, log_scales=0.005, logits=0.05, colors=0.01)

Loop = Callable[[Splats, Guide, Recipe, Generator, Watch], object]


def textbook(
    start: Splats, guide: Guide, recipe: Recipe, generator: Generator, watch: Watch
) -> None:
    splats = start.map(Tensor.requires_grad_)
    groups = zip(splats.tensors(), DREAMGAUSSIAN, strict=True)
    adam = torch.optim.Adam([{"params": tensor, "lr": rate} for tensor, rate in groups], eps=1e-15)
    plain = replace(recipe, steps=10_000, sizes=(256,), coordinates_until=0)
    for step, (done, views) in enumerate(schedule(plain, 1, generator)):
        watch(done, splats)
        adam.param_groups[0]["lr"] = DREAMGAUSSIAN.means * 0.02 ** min(1, step / 1000)
        adam.zero_grad()
        sds_loss(splats, guide, views, generator).backward()
        adam.step()


class Stop(Exception):
    pass


def race(loop: Loop, solid: Solid, limit: float = math.inf) -> tuple[float, float]:
    """The seconds that `loop` ran for, and its PSNR by then."""
    seconds, decibels, resumed = 0.0, 0.0, time.perf_counter()

    def watch(done: float, splats: Splats) -> None:
        nonlocal seconds, decibels, resumed
        if (lap := time.perf_counter() - resumed) >= max(SCORE_EVERY, seconds / 10):
            seconds, decibels = seconds + lap, psnr(splats.map(Tensor.detach), solid)
            if decibels >= GOAL or seconds >= limit:
                raise Stop
            resumed = time.perf_counter()

    generator = Generator().manual_seed(0)
    start = at_random(tuple(solid.extent), FROM_RANDOM_POINTS.splats, generator)
    with suppress(Stop):
        loop(start, ExemplarGuide([painter(solid)]), FROM_RANDOM_POINTS, generator, watch)
    return seconds, decibels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", type=Path, default=sorted(MESHES.glob("*.glb")))
    print("| Mesh | Ours | Textbook | Times as fast |\n|---|---|---|---|")
    for path in parser.parse_args().meshes:
        solid = load_mesh(path)
        recover(solid, "draft", warm=True)  # loads the kernels
        ours, reached = race(optimise_object, solid)
        theirs, decibels = race(textbook, solid, PATIENCE * ours)
        print(
            f"| {path.stem} | {reached:.1f} dB in {ours:.1f} s "
            f"| {decibels:.1f} dB in {theirs:.1f} s "
            f"| {'over ' * (decibels < GOAL)}{theirs / ours:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
