import math
from dataclasses import replace

import numpy as np
import pytest
import torch
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.recfunctions import append_fields, repack_fields

from mind2matter.errors import InputError, Mind2MatterError
from mind2matter_splatter.export.compact import write_compact
from mind2matter_splatter.export.elements import read_elements, write_elements
from mind2matter_splatter.export.ply import PROPERTIES, read_ply, write_ply
from mind2matter_splatter.splats import Splats
from tests.splatter.export.samples import covariances, random_splats


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("ply") / "scene.ply"


@pytest.fixture
def vertices(path):
    write_ply(random_splats(20), path)
    return read_elements(path)["vertex"]


def assert_same_splats(first, second):
    for name in "means", "logits", "colors":
        torch.testing.assert_close(getattr(first, name), getattr(second, name))
    torch.testing.assert_close(covariances(first), covariances(second), atol=1e-7, rtol=1e-4)


@given(st.integers(1, 300), st.integers(0, 99))
def test_splats_come_back_in_their_order(path, count, seed):
    write_ply(random_splats(count, seed), path)
    assert_same_splats(read_ply(path), random_splats(count, seed))


def test_the_file_holds_the_scene_turned_half_way_about_x(path):
    splats, turn = random_splats(), torch.diag(torch.tensor([1.0, -1, -1]))
    write_ply(splats, path)
    header, body = path.read_bytes().split(b"end_header\n", 1)
    assert header.startswith(b"ply\nformat binary_little_endian 1.0\nelement vertex 600\n")
    table = torch.tensor(np.frombuffer(body, "<f4")).view(600, 14)
    means, f_dc, logits, log_scales, quats = table.split([3, 3, 1, 3, 4], 1)
    stored = Splats(means, quats, log_scales, logits[:, 0], 0.5 + 0.2820948 * f_dc)
    torch.testing.assert_close(stored.means, splats.means @ turn)
    torch.testing.assert_close(stored.colors, splats.colors)
    torch.testing.assert_close(covariances(stored), turn @ covariances(splats) @ turn)


@pytest.mark.parametrize("write", [write_ply, write_compact])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda splats: splats.take(slice(0)), "there are none"),
        (lambda splats: splats.means[3].fill_(math.nan), "means is not finite for 1 of 600"),
        (lambda splats: splats.logits[:2].fill_(math.inf), "logits is not finite for 2"),
        (lambda splats: splats.quats[3].zero_(), "quats is not finite"),
        (lambda splats: splats.logits.fill_(-9), "all are transparent"),
        (lambda splats: splats.log_scales.exp_(), "plain scales"),
    ],
)
def test_unsound_splats_are_refused_and_the_old_file_is_kept(path, write, spoil, cause):
    path.write_text("the last good scene")
    splats = random_splats()
    spoilt = spoil(splats)
    with pytest.raises(Mind2MatterError, match=cause):
        write(spoilt if isinstance(spoilt, Splats) else splats, path)
    assert path.read_text() == "the last good scene"


def test_properties_are_read_by_name_and_extra_ones_ignored(path, vertices):
    shuffled = repack_fields(vertices[PROPERTIES[::-1]])
    extended = append_fields(shuffled, "red", np.zeros(20, np.uint8), usemask=False)
    write_elements({"camera": vertices[:1], "vertex": extended}, path)
    assert_same_splats(read_ply(path), random_splats(20))


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
def test_other_encodings_give_the_same_splats(path, vertices, encoding):
    header = ["ply", f"format {encoding} 1.0", "comment by René", "element vertex 20"]
    header += [f"property float64 {name}" for name in PROPERTIES]
    header += ["element face 0", "property list uchar int vertex_indices", "end_header", ""]
    text = "".join(" ".join(map(str, row)) + "\r\n" for row in vertices.tolist())
    body = text.encode() if encoding == "ascii" else np.array(vertices.tolist(), ">f8").tobytes()
    path.write_bytes("\r\n".join(header).encode() + body)
    assert_same_splats(read_ply(path), random_splats(20))


def test_infinite_opacities_and_zero_scales_are_kept_and_broken_splats_counted(
    path, vertices, caplog
):
    vertices["opacity"][:2] = math.inf, -math.inf
    vertices["scale_2"][2] = -math.inf
    vertices["x"][19] = math.nan
    write_elements({"vertex": vertices}, path)
    splats = read_ply(path)
    assert len(splats) == 19 and all(tensor.isfinite().all() for tensor in splats.tensors())
    assert splats.logits[:2].sigmoid().tolist() == pytest.approx([1, 0])
    assert "left out 1 splats" in caplog.text


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "does not start with 'ply'"),
        (lambda data: data[:-1], "cut short, after 19 of 20"),
        (lambda data: data[: data.index(b"end_header")], "header has no end"),
        (lambda data: data.replace(b"vertex 20", b"vertex " + b"9" * 30), "cut short"),
        (lambda data: data.replace(b"vertex 20", b"vertex 0"), "holds no splats"),
        (lambda data: data.replace(b"rot_3", b"other"), "lack rot_3"),
        (lambda data: data.replace(b"float x", b"quad x"), "quad x"),
        (lambda data: trimesh.creation.box().export(file_type="ply"), "it is a mesh"),
    ],
)
def test_a_file_that_is_not_whole_splats_is_refused_with_the_cause(path, vertices, damage, cause):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        read_ply(path)


@given(st.sampled_from([write_ply, write_compact]), st.integers(0, 900), st.integers(0, 255))
def test_a_damaged_byte_gives_finite_splats_or_a_clear_error(path, write, place, byte):
    write(replace(random_splats(40), logits=torch.ones(40)), path)
    data = bytearray(path.read_bytes())
    data[place] = byte
    path.write_bytes(data)
    try:
        splats = read_ply(path)
    except InputError as error:
        assert str(path) in error.message
    else:
        assert all(tensor.isfinite().all() for tensor in splats.tensors())


def test_both_forms_of_a_real_capture_hold_the_same_splats(real_data):
    plain = read_ply(real_data / "splats" / "guitar.ply")
    assert len(plain) == 90_854
    assert_same_splats(read_ply(real_data / "splats" / "guitar.compressed.ply"), plain)
