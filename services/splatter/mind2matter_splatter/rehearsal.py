"""One step of each prior at start-up, so that no job is the first to compile or to run short."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import trimesh

from mind2matter.schemas.layout import Box
from mind2matter_splatter.export.turntable import write_turntable
from mind2matter_splatter.library.solid import Solid
from mind2matter_splatter.optimise.object_level import optimise_object
from mind2matter_splatter.optimise.start import on_surface
from mind2matter_splatter.priors.base import Prior, Subject
from mind2matter_splatter.priors.exemplar import painter
from mind2matter_splatter.render import warm_up


def rehearse(priors: Sequence[Prior], device: str) -> None:
    warm_up(device)
    mesh = trimesh.creation.box()
    cube = Solid.painted(mesh.vertices, mesh.faces)
    box = Box(prompt="cube", center=(0, 0, 0), size=(1, 1, 1))
    for prior in priors:
        recipe = prior.recipe("standard", warm=True)
        peak = replace(recipe, steps=1, sizes=(max(recipe.sizes),))
        splats = optimise_object(
            on_surface(cube, recipe.budget, seed=0).to(device),
            prior.guide(Subject(box.prompt, [painter(cube)], [box])),
            peak,
            torch.Generator(),
        )
    with TemporaryDirectory() as folder:
        write_turntable(splats, Path(folder, "cube.mp4"), Path(folder, "cube.png"), 64, 2)
