from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mind2matter_splatter.export.compact import SUFFIX, write_compact
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.splats import Splats
from tests.splatter.export.samples import covariances, random_splats


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("compact") / f"scene{SUFFIX}"


@given(st.sampled_from([1, 2, 255, 256, 257, 700]), st.integers(0, 99))
def test_every_splat_comes_back_within_its_rounding(path, count, seed):
    splats = random_splats(count, seed)
    write_compact(splats, path)
    read = read_ply(path)
    assert len(read) == count
    read = read.take(torch.cdist(splats.means, read.means).argmin(1))
    assert (read.means - splats.means).abs().max() < 1 / 2000
    assert (read.colors - splats.colors).abs().max() < 1 / 500
    assert (read.logits.sigmoid() - splats.logits.sigmoid()).abs().max() < 1 / 500
    error = (covariances(read) - covariances(splats)).norm(dim=(1, 2))
    assert (error < 0.01 * covariances(splats).norm(dim=(1, 2))).all()


def test_a_small_object_far_from_another_keeps_its_precision_in_any_order(path):
    near = random_splats(512)
    both = Splats.join([near, replace(near, means=near.means + 100)])
    write_compact(both.take(torch.arange(1024).view(2, -1).T.flatten()), path)
    assert torch.cdist(near.means, read_ply(path).means).amin(1).max() < 0.002


def test_a_splat_takes_under_17_bytes(path):
    write_compact(random_splats(5000), path)
    assert path.stat().st_size < 17 * 5000
