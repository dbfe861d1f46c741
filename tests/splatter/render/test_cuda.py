import inspect
from types import SimpleNamespace

import pytest
import torch

from mind2matter.errors import UnavailableError
from mind2matter_splatter.render import cuda, rasterize, warm_up
from tests.splatter.render.scenes import (
    assert_matches_reference,
    outputs_and_gradients,
    random_scene,
)

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.fixture
def one_gpu(monkeypatch):
    """torch claims a GPU, so that the checks after that one are reached."""
    pytest.importorskip("gsplat")
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)


def test_a_cpu_build_of_torch_is_refused_at_start(monkeypatch):
    monkeypatch.setattr(torch.version, "cuda", None)
    with pytest.raises(UnavailableError, match=r"CUDA build of torch.*MIND2MATTER_DEVICE=cpu"):
        warm_up("cuda")


def test_a_missing_gpu_is_refused_at_start(one_gpu):
    with pytest.raises(UnavailableError, match="'cuda:1', but torch finds 1 GPUs"):
        warm_up("cuda:1")


def test_another_version_of_gsplat_is_refused_at_start(one_gpu, monkeypatch):
    monkeypatch.setattr(cuda, "GSPLAT", "0.1")
    with pytest.raises(UnavailableError, match=r"pip install '\.\[gpu\]'"):
        warm_up("cuda")


def test_gsplat_without_a_toolkit_is_refused_at_start(one_gpu, monkeypatch):
    monkeypatch.setattr(cuda, "import_module", lambda name: SimpleNamespace(_C=None))
    with pytest.raises(UnavailableError, match=r"install the CUDA 12\.8 toolkit"):
        warm_up("cuda")


def test_each_argument_reaches_the_gsplat_parameter_of_its_name(monkeypatch):
    gsplat = pytest.importorskip("gsplat")
    signature = inspect.signature(gsplat.rasterization)
    monkeypatch.setattr(gsplat, "rasterization", signature.bind)
    scene = random_scene()
    tensors = [value for value in scene.values() if torch.is_tensor(value)]
    given = cuda.rasterize((48, 40, 0.5, 9.0), *tensors).arguments
    assert all(given[name] is value for name, value in scene.items())
    assert (given["near_plane"], given["far_plane"], given["packed"]) == (0.5, 9.0, False)


@pytest.mark.gpu
@needs_cuda
@pytest.mark.parametrize(
    "scene", [{}, {"width": 33, "height": 17}, {"channels": 5}, {"count": 1500, "size": 0.2}]
)
def test_gsplat_matches_the_reference(scene):
    warm_up("cuda")
    # It is built with fast math, which can move a pixel across the threshold of 1/255.
    assert_matches_reference(random_scene(**scene), "cuda", tolerance=1e-2)


@pytest.mark.gpu
@needs_cuda
def test_on_cuda_no_splats_give_the_background():
    scene = random_scene(0)
    image = outputs_and_gradients(rasterize, scene, "cuda")["image"]
    assert torch.equal(image, scene["backgrounds"][:, None, None].expand_as(image))
