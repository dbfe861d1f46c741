from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from mind2matter.schemas.layout import Box
from mind2matter_splatter.optimise.part import fit
from mind2matter_splatter.optimise.resting import GROUND, concealing, settle
from mind2matter_splatter.rotations import rotate, yaw_matrix
from tests.splatter.optimise import shapes

SHAPES = {
    name: shapes.shape(getattr(shapes, name)(), 8000)
    for name in ("ball", "cube", "chair", "table", "crate")
}
CHAIR = Box(prompt="chair", center=(0, 0.5, 0), size=(0.5, 1, 0.5))
TABLE = Box(prompt="table", center=(0, 0.5, 0), size=(2, 1, 1.2))
sides = st.floats(0.05, 5)


def small(prompt, center, side=0.2, **relation):
    return Box(prompt=prompt, center=center, size=(side, side, side), **relation)


def settled(*boxes):
    return settle([fit(box, SHAPES[box.prompt]) for box in boxes], boxes)


@pytest.mark.parametrize("yaw", [0, 35, 180])
def test_an_object_rests_on_the_seat_and_not_on_the_chairs_box(yaw):
    chair = CHAIR.model_copy(update={"yaw": yaw})
    (_, cube), supports = settled(chair, small("cube", (0, 1.15, 0), 0.3, on=0))
    assert supports == {0: GROUND, 1: 0}
    assert float(cube.bottom) == pytest.approx(0.5, abs=0.006)


def test_a_box_that_touches_anothers_top_rests_on_it_without_saying_so():
    (_, ball), _ = settled(CHAIR, small("ball", (0, 1.1, 0)))
    assert float(ball.bottom) == pytest.approx(0.5, abs=0.004)


def test_a_box_moved_off_its_support_is_not_pulled_back():
    (_, ball), supports = settled(CHAIR, small("ball", (2, 0.1, 0), on=0))
    assert supports[1] == GROUND
    assert ball.centre.tolist() == pytest.approx([2, 0.1, 0])


def test_a_box_in_the_air_stays_there():
    (_, ball), supports = settled(CHAIR, small("ball", (0, 2, 0)))
    assert 1 not in supports
    assert ball.centre.tolist() == pytest.approx([0, 2, 0])


def test_an_object_inside_an_open_container_lies_on_its_floor():
    crate = small("crate", (0, 0.5, 0), 1)
    (_, ball), _ = settled(crate, small("ball", (0, 0.5, 0), 0.4, inside=0))
    assert float(ball.bottom) == pytest.approx(0.1, abs=0.008)


def test_an_object_inside_a_closed_one_is_not_put_on_its_roof():
    (_, ball), _ = settled(small("cube", (0, 0.5, 0), 1), small("ball", (0, 0.3, 0), inside=0))
    assert ball.centre.tolist() == pytest.approx([0, 0.3, 0])


def test_an_object_inside_a_car_is_neither_on_its_bonnet_nor_through_its_roof():
    car = shapes.shape(shapes.blocks([(0, 0, 0), (20, 3, 8)], [(0, 3, 0), (12, 6, 8)]))
    boxes = [Box(prompt="car", center=(0, 0.5, 0), size=(2, 1, 1)), small("ball", (0, 0.5, 0), 0.6)]
    boxes[1].inside = 0
    parts, supports = settle([fit(boxes[0], car), fit(boxes[1], SHAPES["ball"])], boxes)
    assert concealing(parts, boxes, supports) == [0]


def test_a_slab_is_laid_on_its_back_in_a_flat_box():
    slab = shapes.shape(shapes.blocks([(0, 0, 0), (10, 8, 1)]))
    part = fit(Box(prompt="pizza", center=(0, 0.1, 0), size=(1, 0.2, 1)), slab)
    assert part.size.tolist() == pytest.approx([1, 0.1, 0.8])
    front = slab.splats.means[:, 2] > 0.0499
    normals = rotate(part.splats.quats, torch.tensor([[0.0, 0, 1]]))[front]
    assert normals[:, 1].abs().mean() > 0.99
    assert part.splats.means[front, 1].min() == pytest.approx(part.solid.bounds[1, 1], abs=1e-3)


def test_an_object_too_tall_for_its_container_stands_out_of_the_top():
    stem = Box(prompt="chair", center=(0, 0.8, 0), size=(0.7, 1.4, 0.7), inside=0)
    (_, part), _ = settled(small("cube", (0, 0.5, 0), 1), stem)
    assert 0.5 < float(part.bottom) < 1


def test_an_object_under_a_table_clears_its_top():
    (_, cube), _ = settled(TABLE, small("cube", (0, 0.48, 0), 0.96))
    assert float(cube.bottom) == pytest.approx(0, abs=1e-5)
    assert 0.8 < float(cube.size[1]) < 0.9


def test_neighbours_on_one_support_do_not_share_a_spot():
    (_, a, b), _ = settled(TABLE, *[small("cube", (0, 1.1, 0), on=0)] * 2)
    assert (a.centre - b.centre).abs().max() >= 0.19


@given(st.sampled_from(list(SHAPES)), sides, sides, sides, st.floats(-180, 180))
def test_a_fitted_object_stays_in_its_box_and_fits_its_refined_box_the_same(name, x, y, z, yaw):
    box = Box(prompt=name, center=(1, y / 2, -2), size=(x, y, z), yaw=yaw)
    part = fit(box, SHAPES[name])
    within = (part.surface() - torch.tensor(box.center)) @ yaw_matrix(torch.tensor(yaw).deg2rad())
    assert (within.abs() <= torch.tensor(box.size) / 2 + 1e-4).all()
    again = fit(part.refine(box), SHAPES[name])
    torch.testing.assert_close(again.pose, part.pose, atol=1e-3, rtol=0)


@given(
    st.lists(st.tuples(st.sampled_from(list(SHAPES)), st.floats(0.4, 1)), min_size=2, max_size=3)
)
def test_in_any_stack_each_object_touches_the_one_beneath(stack):
    boxes, top, side = [], 0, 1
    for name, factor in stack:
        side *= factor
        boxes.append(
            small(name, (0, top + side / 2, 0), side, on=len(boxes) - 1 if boxes else None)
        )
        top += side
    parts, _ = settled(*boxes)
    assert min(float(part.bottom) for part in parts) == pytest.approx(0, abs=1e-5)
    for lower, upper in pairwise(parts):
        gap = KDTree(lower.surface()).query(upper.surface())[0].min()
        assert gap < 0.02 * min(lower.size[1], upper.size[1])
