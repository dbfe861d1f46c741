from dataclasses import replace

import pytest
import torch

from benchmarks.recovery import floaters, psnr, recover
from mind2matter_splatter.library.meshes import load_mesh
from mind2matter_splatter.optimise.density import BURIED, densify, exposure
from mind2matter_splatter.optimise.object_level import optimise_object
from mind2matter_splatter.optimise.sds import schedule
from mind2matter_splatter.optimise.start import on_surface
from mind2matter_splatter.optimise.trainable import TrainableSplats
from mind2matter_splatter.priors.base import Subject
from mind2matter_splatter.priors.exemplar import OBJECT_RECIPES, ExemplarPrior, painter
from mind2matter_splatter.splats import Splats
from tests.splatter.optimise.shapes import ball, chair, cube

DRAFT = OBJECT_RECIPES["draft"]


@pytest.fixture(params=["banana", "canoe", "locomotive", "pizza"])
def mesh(request, real_data):
    return load_mesh(real_data / "meshes" / f"{request.param}.glb")


@pytest.mark.parametrize(("quality", "decibels"), [("draft", 26), ("standard", 30)])
def test_a_warm_start_reaches_its_quality_with_no_floaters(mesh, quality, decibels):
    start, splats = recover(mesh, quality, warm=True)
    assert psnr(splats, mesh) >= max(decibels, psnr(start, mesh) + 2)
    assert floaters(splats, mesh) < 0.005


@pytest.mark.slow
def test_fine_is_better_than_standard(mesh):
    fine, standard = (recover(mesh, quality, warm=True)[1] for quality in ("fine", "standard"))
    assert psnr(fine, mesh) > psnr(standard, mesh)
    assert floaters(fine, mesh) < 0.005


@pytest.mark.slow
def test_a_mesh_is_recovered_from_random_points(mesh):
    _, splats = recover(mesh, "standard", warm=False)
    assert psnr(splats, mesh) >= 28
    assert floaters(splats, mesh) < 0.005


def test_the_exemplar_prior_settles_on_the_object_nearest_the_splats():
    solids = [cube(), ball(), chair()]
    guide = ExemplarPrior(OBJECT_RECIPES).guide(Subject("thing", [*map(painter, solids)]))
    start = on_surface(solids[2], 2000, seed=0)
    splats = optimise_object(start, guide, replace(DRAFT, steps=20), torch.Generator())
    assert guide.chosen() == 2
    assert psnr(splats, solids[2]) > psnr(start, solids[2])


def test_time_is_annealed_and_views_surround_the_object():
    views = [views for _, views in schedule(DRAFT, 1, torch.Generator())]
    times = [each.time for each in views]
    assert times == sorted(times, reverse=True)
    assert times[0] > 0.9 and times[-1] < 0.05
    directions = torch.cat([each.cameras.viewmats[:, 2, :3] for each in views])
    assert len((directions > 0).unique(dim=0)) == 8


def test_densification_prunes_the_faint_and_keeps_to_its_budget():
    splats = on_surface(ball(), 1000, seed=0)
    splats.logits[:200] = -8
    trainable = TrainableSplats(splats, replace(DRAFT, budget=900))
    densify(trainable)
    assert len(trainable.result()) == 900
    assert trainable.result().logits.min() > 0


def test_splats_inside_a_shell_are_found_to_be_buried():
    shell = on_surface(ball(), 3000, seed=0)
    shell = replace(shell, log_scales=shell.log_scales + 0.5)
    core = replace(shell, means=shell.means / 2).take(slice(100))
    shown = exposure(Splats.join([core, shell]))
    assert shown[:100].max() < BURIED
    assert shown[100:].median() > 4 * shown[:100].median()
