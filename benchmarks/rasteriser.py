"""The CPU rasteriser beside a peer: one view, forward and backward, projection included.

    python -m benchmarks.rasteriser [--peer PATH]

PATH is a Python file or a compiled extension module that exports

    rasterize(means, quats, scales, opacities, colors, viewmats, Ks, width, height, backgrounds)

It takes our own `rasterize`'s tensors by these names, for one centred camera. It returns a tuple
that starts with the image [1, H, W, 3], differentiable by the first five arguments. Without PATH,
the peer is the torch reference of the tests.
"""

import argparse
import importlib.util
import itertools
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.render import rasterize, warm_up
from tests.splatter.render import reference

SIZES = [(10_000, 128), (20_000, 256), (100_000, 512)]  # splats, pixels
LEARNED = "means", "quats", "scales", "opacities", "colors"
ROUNDS = 5
TURN = 0.4  # seconds for which each side runs in a round

Scene = dict[str, Any]


def surface(count: int) -> Scene:
    """Flat, nearly opaque splats that cover a sphere, as at the end of an optimisation."""
    normals = normalize(torch.randn(count, 3), dim=1)
    x, y, z = normals.unbind(1)
    spacing = math.sqrt(4 * math.pi / count)
    return {
        "means": normals,
        "quats": torch.stack([1 + z, -y, x, 0 * z], 1),  # turns Z onto the normal
        "scales": spacing * torch.tensor([1, 1, 0.1]) * torch.empty(count, 3).uniform_(0.5, 1.2),
        "opacities": torch.empty(count).uniform_(0.6, 1),
    }


def cloud(count: int) -> Scene:
    """Translucent splats that fill a ball, as at the start of one."""
    spacing = (4 / 3 * math.pi / count) ** (1 / 3)
    return {
        "means": normalize(torch.randn(count, 3), dim=1) * torch.rand(count, 1) ** (1 / 3),
        "quats": torch.randn(count, 4),
        "scales": spacing * torch.empty(count, 3).uniform_(0.1, 0.5),
        "opacities": torch.empty(count).uniform_(0.05, 0.5),
    }


def make_scene(shape: Callable[[int], Scene], count: int, size: int) -> Scene:
    """The arguments of `rasterize`, for an object that covers a third of the image."""
    torch.manual_seed(0)
    scene = shape(count) | {"colors": torch.rand(count, 3)}
    for name in LEARNED:
        scene[name].requires_grad_()
    return (
        scene | vars(orbit(torch.tensor([30.0]), 20, 4.3, size)) | {"backgrounds": torch.ones(1, 3)}
    )


def timings(render: Callable[..., Any], scene: Scene, threads: int) -> list[float]:
    """The milliseconds of each pass in one turn."""
    torch.set_num_threads(threads)
    v_image = torch.randn(1, scene["height"], scene["width"], 3)
    stamps = [time.perf_counter()]
    while stamps[-1] - stamps[0] < TURN:
        torch.autograd.grad(render(**scene)[0], [scene[name] for name in LEARNED], v_image)
        stamps.append(time.perf_counter())
    return [1000 * (stop - start) for start, stop in itertools.pairwise(stamps)]


def load_peer(path: Path) -> Callable[..., tuple[Tensor, ...]]:
    spec = importlib.util.spec_from_file_location(path.name.partition(".")[0], path)
    if not (spec and spec.loader and path.is_file()):
        raise SystemExit(f"--peer is {path}; give a Python file or an extension module")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.rasterize


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", type=Path, metavar="PATH")
    path = parser.parse_args().peer
    peer = load_peer(path) if path else reference.rasterize
    sides = [(peer, 1), (rasterize, 1), (rasterize, 2)]
    warm_up("cpu")

    print(f"Median ms beside {path or 'the torch reference'}; PSNR is between the two images.\n")
    print("| Scene | Splats | px | Peer | One core | Times the peer | Two cores | Gain | PSNR |")
    print("|---" * 9 + "|")
    for shape, (count, size) in itertools.product([surface, cloud], SIZES):
        scene = make_scene(shape, count, size)
        with torch.no_grad():
            psnr = -10 * (peer(**scene)[0] - rasterize(**scene)[0]).square().mean().log10()
        samples: list[list[float]] = [[] for _ in sides]
        for _ in range(ROUNDS if path else 1):  # taking turns, so that both meet the same load
            for (render, threads), taken in zip(sides, samples, strict=True):
                taken += timings(render, scene, threads)
        theirs, one, two = map(statistics.median, samples)
        print(
            f"| {shape.__name__} | {count:,} | {size} | {theirs:.1f} | {one:.2f} "
            f"| {theirs / one:.1f} | {two:.2f} | {one / two:.2f} | {psnr:.0f} dB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
