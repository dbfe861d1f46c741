import numpy as np
import pytest
import trimesh
from PIL import Image

from mind2matter.errors import InputError
from mind2matter_splatter.library.meshes import load_mesh

SQUARE = """mtllib square.mtl
usemtl paper
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
f 1/1 2/2 3/3 4/4
"""


@pytest.fixture
def square(tmp_path):
    """A textured square, red above and blue below."""
    rows = np.repeat(np.uint8([[[255, 0, 0]], [[0, 0, 255]]]), 32, axis=0)
    (tmp_path / "maps").mkdir()
    Image.fromarray(rows).save(tmp_path / "maps" / "paper.png")
    (tmp_path / "square.mtl").write_text("newmtl paper\nKd 0.5 0.5 0.5\nmap_Kd maps\\paper.png\n")
    (tmp_path / "square.obj").write_text(SQUARE)
    return tmp_path / "square.obj"


@pytest.mark.parametrize("name", ["box.glb", "box.ply", "box.obj"])
def test_vertex_colours_are_kept_unlit_and_the_box_is_normalised(save_box, name):
    solid = load_mesh(save_box(name))
    assert solid.bounds == pytest.approx(np.array([[-1, -2, -4], [1, 2, 4]]) / 8)
    expected = np.where(solid.vertices[solid.faces] > 0, 200, 40) / 255
    assert solid.colors * solid.light[..., None] == pytest.approx(expected, abs=1e-6)


def test_a_texture_is_upright_and_unlit(square, seen_from):
    pixels = seen_from(load_mesh(square), 0)
    assert pixels[len(pixels) // 4] == pytest.approx([1, 0, 0], abs=1e-4)
    assert pixels[-len(pixels) // 4] == pytest.approx([0, 0, 1], abs=1e-4)


def test_a_missing_texture_is_named(square, caplog):
    (square.parent / "maps" / "paper.png").unlink()
    assert not load_mesh(square).textures
    assert "paper.png" in caplog.text


def test_a_flat_colour_is_lit_so_that_the_top_differs_from_the_sides(save_box, seen_from):
    solid = load_mesh(save_box("box.stl"))
    top, front, side = (seen_from(solid, *view).mean() for view in [(0, 89), (0, 0), (90, 0)])
    assert top > front + 0.03 > side + 0.1


def test_the_linear_colours_of_gltf_become_srgb(tmp_path):
    box = trimesh.creation.box()
    grey = trimesh.visual.material.PBRMaterial(baseColorFactor=[0.2, 0.2, 0.2, 1.0])
    box.visual = trimesh.visual.TextureVisuals(material=grey)
    path = tmp_path / "box.glb"
    path.write_bytes(box.export(file_type="glb").replace(b"trimesh", b"Blender"))
    assert load_mesh(path).colors == pytest.approx(0.485, abs=0.005)


def test_a_mesh_with_z_up_is_stood_upright(save_box):
    assert load_mesh(save_box("box.ply"), z_up=True).extent == pytest.approx([0.25, 1, 0.5])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.glb", ""),
        ("words.glb", "not a mesh"),
        ("points.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n"),
        ("nan.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n"),
    ],
)
def test_a_broken_mesh_is_named(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=name):
        load_mesh(tmp_path / name)
