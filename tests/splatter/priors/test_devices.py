"""The path that a CUDA worker takes, as far as a machine without CUDA can follow it."""

import pytest
import torch

from mind2matter.schemas.layout import Box, Layout
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.render import cuda
from mind2matter_splatter.scene import SceneBuilder
from tests.splatter.priors.pretend_gpu import PretendGPU, rasterization

# A start from the library, a start from random points, a contact, a container and a ground.
LAYOUT = Layout(
    objects=[
        Box(prompt="table", center=(0, 0.4, 0), size=(1.2, 0.8, 0.8)),
        Box(prompt="zorblat", center=(0.2, 0.95, 0), size=(0.3, 0.3, 0.3), on=0),
        Box(prompt="zorblat", center=(0, 0.15, 0), size=(0.3, 0.3, 0.3)),
        Box(prompt="box", center=(1.2, 0.25, 0), size=(0.5, 0.5, 0.5)),
        Box(prompt="zorblat", center=(1.2, 0.2, 0), size=(0.2, 0.2, 0.2), inside=3),
    ],
    ground="grass",
)


@pytest.fixture
def pretend_gpu(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("gsplat"), "rasterization", rasterization)
    monkeypatch.setattr(cuda, "require_gsplat", lambda device: None)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: (9, 0))
    with PretendGPU():
        yield


@pytest.mark.parametrize(
    "slip",
    [
        lambda on_gpu: on_gpu + torch.ones(3),
        lambda on_gpu: on_gpu.sum() * torch.ones(3),
        lambda on_gpu: torch.ones(3)[on_gpu > 0],
        lambda on_gpu: on_gpu.exp().numpy(),
        lambda on_gpu: torch.rand(3, device=on_gpu.device, generator=torch.Generator()),
    ],
)
def test_the_pretence_refuses_what_cuda_refuses(pretend_gpu, slip):
    slip(torch.ones(3, device="cuda").cpu())
    with pytest.raises((RuntimeError, TypeError)):
        slip(torch.ones(3).to("cuda"))


@pytest.mark.parametrize(
    "priors",
    [
        ("mvdream", "controlnet"),
        pytest.param(("stable-diffusion", "exemplar"), marks=pytest.mark.slow),
        pytest.param(("exemplar", "exemplar"), marks=pytest.mark.slow),
    ],
    ids="+".join,
)
def test_no_tensor_of_a_job_is_on_the_wrong_device(pretend_gpu, settings, brief, tmp_path, priors):
    settings.device, (settings.object_prior, settings.scene_prior) = "cuda", priors
    layout = LAYOUT.model_copy(deep=True)
    for box in layout.objects if settings.object_prior == "exemplar" else ():
        box.prompt = box.prompt.replace("zorblat", "bowl")
    previews = []
    scene = SceneBuilder(settings).build(
        "A table.", layout, "draft", 0, tmp_path, lambda stage, done: None, preview=previews.append
    )
    assert scene.provenance.rasteriser == "gsplat" and previews
    assert len(read_ply(tmp_path / scene.files["ply"])) > scene.layout.objects[-1].splats[1]
