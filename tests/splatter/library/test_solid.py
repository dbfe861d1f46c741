import numpy as np
import pytest
import torch
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import KDTree

from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.library import Solid
from mind2matter_splatter.library.meshes import load_mesh
from mind2matter_splatter.library.triangles import TIE


def cast_rays(solid, cameras):
    """The first view by Möller and Trumbore's test, with one ray through each pixel centre."""
    to_world = np.linalg.inv(cameras.viewmats[0].double().numpy())
    rows, columns = np.indices((cameras.height, cameras.width)).reshape(2, -1) + 0.5
    pixels = np.c_[columns, rows, np.ones_like(rows)]
    rays = pixels @ np.linalg.inv(cameras.Ks[0].double().numpy()).T @ to_world[:3, :3].T
    image, nearest = np.zeros((len(rays), 4)), np.full(len(rays), np.inf)
    for face, (a, b, c) in enumerate(solid.vertices[solid.faces].astype(float)):
        start = to_world[:3, 3] - a
        p, q = np.cross(rays, c - a), np.cross(start, b - a)
        with np.errstate(all="ignore"):
            u, v, depth = np.array([p @ start, rays @ q, np.full(len(p), q @ (c - a))]) / (
                p @ (b - a)
            )
            hits = np.flatnonzero(
                (u >= 0) & (v >= 0) & (u + v <= 1) & (depth > 0) & (depth * TIE < nearest)
            )
        weights = np.c_[1 - u[hits] - v[hits], u[hits], v[hits]]
        rgba = np.c_[
            weights @ (solid.colors[face] * solid.light[face, :, None]), np.ones(len(hits))
        ]
        if solid.texture_ids[face] >= 0:
            texture = solid.textures[solid.texture_ids[face]] / 255
            at = ((weights @ solid.uvs[face])[:, ::-1] * texture.shape[:2] - 0.5).T
            for channel in range(4):
                plane = texture[..., channel]
                rgba[:, channel] *= ndimage.map_coordinates(plane, at, order=1, mode="grid-wrap")
        opaque = rgba[:, 3] >= 0.5
        rgba[:, 3] = 1
        image[hits[opaque]], nearest[hits[opaque]] = rgba[opaque], depth[hits[opaque]]
    return image.reshape(cameras.height, cameras.width, 4)


def share_that_differs(solid, cameras):
    rgb, alpha = solid.render(cameras, supersample=1)
    return (np.abs(np.dstack([rgb[0], alpha[0]]) - cast_rays(solid, cameras)).max(2) > 1e-3).mean()


def random_triangles(rng, count):
    faces = np.arange(3 * count).reshape(-1, 3)
    texture = rng.integers(0, 256, (rng.integers(1, 7), rng.integers(1, 7), 4), np.uint8)
    return Solid.painted(
        rng.uniform(-1, 1, (3 * count, 3)),
        faces,
        rng.random((count, 3, 3)),
        texture if rng.random() < 0.7 else None,
        rng.uniform(-2, 2, (3 * count, 2)),
    )


def plain(mesh, colour=(1, 1, 1)):
    return Solid.painted(mesh.vertices, mesh.faces, colour)


@given(st.integers(0, 2**31), st.floats(0, 360), st.floats(-80, 80), st.floats(0.2, 4))
def test_a_render_matches_a_ray_caster_even_from_among_the_triangles(seed, turn, tilt, distance):
    rng = np.random.default_rng(seed)
    solid = Solid.join([random_triangles(rng, 4) for _ in range(3)])
    assert share_that_differs(solid, orbit(torch.tensor([turn]), tilt, distance, 40)) < 0.002


@pytest.mark.parametrize("name", ["banana", "canoe", "locomotive", "pizza"])
def test_a_real_mesh_matches_a_ray_caster(real_data, name):
    solid = load_mesh(real_data / "meshes" / f"{name}.glb")
    assert share_that_differs(solid, orbit(torch.tensor([33.0]), 21.0, 1.8, 48)) < 0.005


def test_supersampling_averages_a_finer_render():
    solid = random_triangles(np.random.default_rng(1), 12)
    coarse, fine = (orbit(torch.tensor([10.0, 200.0]), 5.0, 3.0, size) for size in (20, 60))
    expected = solid.render(fine, supersample=1)[0].reshape(2, 20, 3, 20, 3, 3).mean((2, 4))
    assert solid.render(coarse, supersample=3)[0] == pytest.approx(expected, abs=1e-4)


def test_no_pixel_falls_between_triangles_whose_edge_crosses_pixel_centres():
    _, alpha = plain(trimesh.creation.box()).render(orbit(torch.zeros(1), 0.0, 1.0, 33), 1)
    assert alpha.min() == 1


def test_samples_lie_on_the_outside_and_face_outwards_however_faces_are_wound():
    outer, inner = trimesh.creation.box(), trimesh.creation.box((0.5, 0.5, 0.5))
    outer.faces[::2] = outer.faces[::2, ::-1]
    solid = Solid.join([plain(outer, (1, 0, 0)), plain(inner, (0, 1, 0))])
    points, normals, colors, area = solid.sample(3000, np.random.default_rng(0))
    assert len(points) == 3000
    assert colors == pytest.approx(np.tile([1, 0, 0], (3000, 1)), abs=1e-5)
    assert ((points * normals).sum(1) > 0).mean() > 0.99
    assert area == pytest.approx(6, rel=0.03)


def test_samples_keep_apart_and_leave_no_gap():
    sphere = trimesh.creation.icosphere(3)
    points, _, _, area = plain(sphere).sample(2000, np.random.default_rng(0))
    spacing, tree = np.sqrt(area / 2000), KDTree(points)
    assert tree.query(points, 2)[0][:, 1].min() > 0.5 * spacing
    assert tree.query(sphere.triangles_center)[0].max() < 1.3 * spacing


@given(st.integers(1, 300), st.floats(0.01, 100))
def test_any_count_is_sampled_at_any_scale_and_the_seed_fixes_it(count, scale):
    solid = plain(trimesh.creation.box()).transformed(np.diag([scale, scale, scale, 1]))
    first, second = (solid.sample(count, np.random.default_rng(3))[0] for _ in range(2))
    assert np.abs(first).max(1) == pytest.approx(np.full(count, scale / 2), rel=1e-4)
    assert np.array_equal(first, second)
