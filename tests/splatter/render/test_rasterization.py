import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter_splatter.render import rasterize
from tests.splatter.render.scenes import (
    assert_matches_reference,
    outputs_and_gradients,
    random_scene,
)

PER_SPLAT = "means", "quats", "scales", "opacities", "colors"


def results(scene):
    return outputs_and_gradients(rasterize, scene)


def assert_same_bytes(first, second):
    for name in first:
        assert torch.equal(first[name], second[name]), name


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@given(
    count=st.integers(1, 60),
    views=st.integers(1, 3),
    width=st.integers(1, 70),
    height=st.integers(1, 70),
    size=st.sampled_from([0.01, 0.1, 0.5]),
    channels=st.integers(1, 7),
    seed=st.integers(0, 99),
)
def test_image_and_every_gradient_match_the_reference(**scene):
    assert_matches_reference(random_scene(**scene))


@pytest.mark.parametrize("count", [511, 512, 513, 1500])
def test_crowded_scenes_whose_pixels_saturate_match_the_reference(count):
    scene = random_scene(count, size=0.2)
    assert rasterize(**scene)[1].max() > 0.9998
    assert_matches_reference(scene)


@pytest.mark.parametrize(
    "scales",
    [(0, 0, 0), (1e-9, 1e-9, 1e-9), (0.2, 0.2, 0), (30, 1e-4, 1e-4), (50, 50, 50), (1e5, 1e5, 1e5)],
    ids=["points", "tiny", "flat", "needles", "huge", "vast"],
)
def test_extreme_shapes_match_the_reference(scales):
    scene = random_scene(40)
    scene["scales"] = torch.tensor(scales, dtype=torch.float32).repeat(40, 1)
    scene["opacities"] *= 0.9
    # On needles a thousand pixels long, the reference itself is 10% out in float32.
    assert_matches_reference(scene, tolerance=1e-3 if scales[0] == 30 else 1e-4)


def test_opaque_splats_pass_no_gradient_where_alpha_is_capped():
    scene = random_scene(3, size=3) | {"opacities": torch.tensor([1.0, 0.3, 0.5])}
    assert_matches_reference(scene)


def test_splats_around_and_behind_the_camera_match_the_reference():
    scene = random_scene(size=0.3)
    scene["means"] *= 5
    assert_matches_reference(scene)


def test_splats_at_one_depth_blend_in_their_order():
    scene = random_scene(views=1) | {"viewmats": torch.eye(4)[None]}
    scene["means"][:, 2] = 2
    assert_matches_reference(scene)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("opacities", 0),
        ("opacities", 0.003),
        ("opacities", -1),
        ("means", 1e4),
        ("means", -3e38),
        ("quats", 0),
        ("scales", 1e30),
        *[(name, value) for name in PER_SPLAT for value in (math.nan, math.inf, -math.inf)],
    ],
)
def test_an_unseen_or_non_finite_splat_changes_nothing_and_gets_no_gradient(name, value):
    scene, sound = random_scene(50), torch.arange(50) % 7 > 0
    expected = results(scene | {key: scene[key][sound] for key in PER_SPLAT})
    scene[name][~sound] = value
    for key, result in results(scene).items():
        if key in PER_SPLAT:
            assert not result[~sound].any(), key
            result = result[sound]
        torch.testing.assert_close(result, expected[key], atol=1e-3, rtol=1e-5)


@given(st.lists(st.floats(width=32), min_size=14, max_size=14), st.floats(width=32))
def test_any_floats_at_all_give_alphas_between_0_and_1(splat, focal):
    scene = random_scene(20)
    for name, part in zip(PER_SPLAT, torch.tensor(splat).split([3, 4, 3, 1, 3]), strict=True):
        scene[name][5] = part.squeeze()
    scene["Ks"][1, 0, 0] = focal
    alphas = results(scene)["alphas"]
    assert ((alphas >= 0) & (alphas <= 1)).all()


def test_no_splats_give_the_background():
    scene = random_scene(0)
    result = results(scene)
    assert torch.equal(result["image"], scene["backgrounds"][:, None, None].expand(2, 40, 48, 3))
    assert not result["alphas"].any()
    assert result["means"].shape == (0, 3)


def test_the_background_is_black_by_default():
    scene = random_scene()
    black = rasterize(**scene | {"backgrounds": torch.zeros(2, 3)})[0]
    assert torch.equal(rasterize(**scene | {"backgrounds": None})[0], black)


def test_splats_outside_the_near_and_far_planes_are_left_out():
    scene = random_scene(views=1)
    depths = scene["means"] @ scene["viewmats"][0, 2, :3] + scene["viewmats"][0, 2, 3]
    between = {name: scene[name][(depths > 2) & (depths < 2.5)] for name in PER_SPLAT}
    clipped = rasterize(**scene, near_plane=2, far_plane=2.5)[0]
    assert torch.equal(clipped, rasterize(**scene | between)[0])


def test_projection_matches_gsplat():
    oracle = pytest.importorskip("gsplat.cuda._torch_impl")
    scene = random_scene(2000)
    scene["means"] *= 2
    scene["opacities"][:] = 1  # its torch code bounds every splat as if it were opaque
    covariances, _ = oracle._quat_scale_to_covar_preci(scene["quats"], scene["scales"], True, False)
    radii, means2d, depths, conics, _ = oracle._fully_fused_projection(
        scene["means"], covariances, *(scene[key] for key in ["viewmats", "Ks", "width", "height"])
    )
    meta = dict(rasterize(**scene)[2])
    seen, seen_there = (meta["radii"] > 0).all(-1), (radii > 0).all(-1)
    # We drop the few whose box overlaps the image but holds no pixel's centre.
    assert (seen <= seen_there).all() and seen.sum() > 0.95 * seen_there.sum()
    for name, expected in {"means2d": means2d, "depths": depths, "conics": conics}.items():
        torch.testing.assert_close(meta[name][seen], expected[seen], atol=1e-4, rtol=1e-4)
    assert (meta["radii"] - radii)[seen].abs().max() <= 1


def test_results_are_the_same_bytes_on_any_number_of_threads(set_threads):
    scene = random_scene(3000, width=100, height=90)
    set_threads(1)
    expected = results(scene)
    for threads in 1, 2, 3:
        set_threads(threads)
        assert_same_bytes(results(scene), expected)


def test_several_threads_may_render_at_once():
    scenes = [random_scene(1000, seed=seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        for scene, result in zip(scenes, list(pool.map(results, scenes)), strict=True):
            assert_same_bytes(result, results(scene))


def test_strided_and_double_tensors_give_the_same_results():
    scene = random_scene()
    strided = {name: torch.stack([scene[name]] * 2, -1)[..., 0] for name in PER_SPLAT}
    assert_same_bytes(results(scene | strided), results(scene))
    doubles = outputs_and_gradients(rasterize, scene, dtype=torch.float64)
    assert_same_bytes({name: value.float() for name, value in doubles.items()}, results(scene))


def test_gradients_of_the_image_and_the_alphas_add_up_and_can_be_taken_again():
    scene = random_scene()
    means = scene["means"].requires_grad_()
    image, alphas, _ = rasterize(**scene)
    first, second, both = (
        torch.autograd.grad(loss, means, retain_graph=True)[0]
        for loss in (image.sum(), alphas.sum(), image.sum() + alphas.sum())
    )
    torch.testing.assert_close(first + second, both, atol=1e-3, rtol=1e-4)


def test_changing_an_input_before_the_backward_pass_is_an_error():
    scene = random_scene()
    scene["colors"].requires_grad_()
    image = rasterize(**scene)[0]
    scene["means"] += 1
    with pytest.raises(RuntimeError, match="inplace"):
        image.sum().backward()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"opacities": torch.ones(300, 1)}, r"opacities has shape \(300, 1\), and needs \(300,\)"),
        ({"quats": torch.ones(299, 4)}, "quats has shape"),
        ({"backgrounds": torch.ones(3)}, "backgrounds has shape"),
        ({"width": 0}, "nothing to render"),
        ({"near_plane": 0}, "near_plane is 0"),
    ],
)
def test_a_wrong_argument_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        rasterize(**random_scene() | change)


def test_a_second_process_loads_the_kernels_from_the_cache():
    results(random_scene())
    script = (
        "from mind2matter_splatter.render import blending, warm_up; warm_up('cpu');"
        "print(*map(len, blending.blend_backward.stats[1:]))"
    )
    hits, misses = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert (hits, misses) == ("1", "0")
