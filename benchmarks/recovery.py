"""How well and how fast score distillation recovers meshes under the exemplar prior.

python -m benchmarks.recovery [MESH ...]
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
import trimesh
from scipy.spatial import KDTree

from mind2matter.schemas.scene import Quality
from mind2matter_splatter.cameras import framing_distance, orbit
from mind2matter_splatter.library.meshes import load_mesh
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.optimise.object_level import optimise_object
from mind2matter_splatter.optimise.start import at_random, on_surface
from mind2matter_splatter.priors.base import Subject
from mind2matter_splatter.priors.exemplar import OBJECT_RECIPES, ExemplarPrior, painter
from mind2matter_splatter.splats import Splats

MESHES = Path(__file__).parents[2] / "shared" / "data" / "meshes"


def psnr(splats: Splats, solid: Solid, size: int = 256) -> float:
    """The mean over twelve unseen views on white, each cropped to the object."""
    cameras = orbit(
        azimuths=7 + 30 * torch.arange(12),
        elevations=torch.tensor([5.0, 25, -20, 50]).repeat(3),
        distance=framing_distance(float(np.linalg.norm(solid.vertices, axis=1).max())),
        size=size,
    )
    colors, alphas = solid.render(cameras, supersample=4)
    errors = splats.render(cameras, torch.ones(3)).numpy() - (colors + 1 - alphas[..., None])
    scores = []
    for error, alpha in zip(errors, alphas, strict=True):
        rows, columns = alpha.nonzero()
        crop = error[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        scores.append(-10 * np.log10(np.mean(crop**2)))
    return float(np.mean(scores))


def floaters(splats: Splats, solid: Solid) -> float:
    """The share of all opacity that lies further from the surface than 2% of the diagonal."""
    mesh = trimesh.Trimesh(solid.vertices, solid.faces, process=False)
    surface = KDTree(trimesh.sample.sample_surface(mesh, 200_000, seed=0)[0])
    limit = 0.02 * np.linalg.norm(solid.extent)
    distances, _ = surface.query(splats.means.numpy(), distance_upper_bound=limit)
    opacity = splats.logits.sigmoid().numpy()
    return float(opacity[np.isinf(distances)].sum() / opacity.sum())


def recover(solid: Solid, quality: Quality, *, warm: bool, seed: int = 0) -> tuple[Splats, Splats]:
    """The splats before and after distillation."""
    prior = ExemplarPrior(OBJECT_RECIPES)
    recipe = prior.recipe(quality, warm=warm)
    generator = torch.Generator().manual_seed(seed)
    if warm:
        start = on_surface(solid, recipe.splats, seed)
    else:
        start = at_random(tuple(solid.extent), recipe.splats, generator)
    guide = prior.guide(Subject("", [painter(solid)]))
    return start, optimise_object(start, guide, recipe, generator)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", type=Path, default=sorted(MESHES.glob("*.glb")))
    print("| Mesh | Start | Seconds | Splats | dB before | dB after | Floaters |")
    print("|---|---|---|---|---|---|---|")
    for path in parser.parse_args().meshes:
        solid = load_mesh(path)
        recover(solid, "draft", warm=True)  # loads the kernels
        runs: list[tuple[Quality, bool]] = [(quality, True) for quality in OBJECT_RECIPES]
        for quality, warm in [*runs, ("standard", False)]:
            began = time.perf_counter()
            start, splats = recover(solid, quality, warm=warm)
            seconds = time.perf_counter() - began
            print(
                f"| {path.stem} | {quality if warm else 'random points'} | {seconds:.1f} "
                f"| {len(splats):,} | {psnr(start, solid):.1f} | {psnr(splats, solid):.1f} "
                f"| {floaters(splats, solid):.2%} |"
            )


if __name__ == "__main__":
    main()
