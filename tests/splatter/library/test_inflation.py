import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from mind2matter.errors import InputError
from mind2matter_splatter.library.cutouts import load_cutout
from mind2matter_splatter.library.inflation import SHAPES, inflate

CORNER = st.tuples(st.integers(0, 99), st.integers(0, 99))


def disc(background=(0, 0, 0, 0)):
    image = Image.new("RGBA", (300, 200), background)
    ImageDraw.Draw(image).ellipse((20, 20, 180, 180), (200, 30, 30))
    return image


def dark_share(pixels):
    return (pixels.max(1) < 0.16).mean()


def test_a_disc_becomes_a_sphere():
    radii = np.linalg.norm(inflate(disc(), SHAPES["ball"]).vertices, axis=1)
    assert radii == pytest.approx(0.5, abs=0.015)


@settings(max_examples=15)
@given(st.lists(CORNER, min_size=2, max_size=6), st.sampled_from(sorted(SHAPES)))
def test_any_scribble_becomes_a_finite_solid(corners, shape):
    image = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(image).line([(50, 50), (60, 70), *corners], "green", width=5)
    solid = inflate(image, SHAPES[shape])
    assert np.isfinite(solid.vertices).all() and np.isfinite(solid.light).all()
    assert solid.extent.max() == pytest.approx(1) and solid.extent[2] > 0


def test_a_near_part_is_joined_on_and_a_distant_speck_is_left_out():
    image = disc()
    ImageDraw.Draw(image).rectangle((188, 90, 230, 110), "green")
    ImageDraw.Draw(image).rectangle((275, 5, 295, 25), "blue")
    solid = inflate(image, SHAPES["round"])
    assert solid.extent[1] == pytest.approx(160 / 210, abs=0.02)
    assert trimesh.Trimesh(solid.vertices, solid.faces).body_count == 1


@pytest.mark.parametrize("name", ["house", "face", "dog", "apple", "car", "butterfly"])
def test_an_openmoji_has_no_black_sides(pip_alone, seen_from, name):
    solid = pip_alone.find(name)[0].load()
    assert dark_share(seen_from(solid, 90)) < 0.02
    assert dark_share(seen_from(solid, 0, 89)) < 0.02


def test_a_face_has_eyes_in_front_and_none_behind(pip_alone, seen_from):
    face = pip_alone.find("face")[0].load()
    assert dark_share(seen_from(face, 0)) > 0.02
    assert dark_share(seen_from(face, 180)) == 0


def test_a_photograph_on_white_gives_the_same_solid_as_a_cut_out(tmp_path):
    disc().save(tmp_path / "cut.png")
    disc("white").convert("RGB").save(tmp_path / "photo.jpg")
    cut, photo = (
        load_cutout(tmp_path / name, SHAPES["round"]) for name in ("cut.png", "photo.jpg")
    )
    assert photo.extent == pytest.approx(cut.extent, abs=0.03)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (Image.linear_gradient("L"), "neither transparent nor plain"),
        (Image.new("RGBA", (9, 9)), "no object"),
        (Image.new("RGB", (9, 9), "white"), "no object"),
    ],
)
def test_an_image_that_is_no_cut_out_is_refused_with_the_cause(tmp_path, image, cause):
    image.save(tmp_path / "view.png")
    with pytest.raises(InputError, match=rf"view\.png.*{cause}"):
        load_cutout(tmp_path / "view.png", SHAPES["round"])
