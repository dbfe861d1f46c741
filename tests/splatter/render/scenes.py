"""Random arguments for `rasterize`, and its comparison with the reference."""

import torch

from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.render import rasterize
from tests.splatter.render import reference

DIFFERENTIABLE = "means", "quats", "scales", "opacities", "colors", "viewmats", "backgrounds"


def random_scene(count=300, views=2, width=48, height=40, size=0.1, channels=3, seed=0):
    """A cloud that overflows the image, seen by off-centre cameras with oblong pixels."""
    generator = torch.Generator().manual_seed(seed)

    def rand(*shape):
        return torch.rand(shape, generator=generator)

    focal = max(width, height)
    K = torch.tensor([[focal, 0, 0.45 * width], [0, 1.1 * focal, 0.52 * height], [0, 0, 1]])
    return {
        "means": 2 * rand(count, 3) - 1,
        "quats": 2 * rand(count, 4) - 1,
        "scales": size * torch.exp(1 - 3 * rand(count, 3)),
        "opacities": (1.1 * rand(count)).clamp(max=1),
        "colors": rand(count, channels),
        "viewmats": orbit(360 * rand(views), 60 * rand(views) - 30, 2.2, 1).viewmats,
        "Ks": K.repeat(views, 1, 1),
        "width": width,
        "height": height,
        "backgrounds": rand(views, channels),
    }


def outputs_and_gradients(render, scene, device="cpu", dtype=torch.float32):
    """The image, the alphas and every gradient of a fixed random loss, by name."""
    scene = {
        name: value.detach().to(device, dtype) if torch.is_tensor(value) else value
        for name, value in scene.items()
    }
    inputs = [scene[name].requires_grad_() for name in DIFFERENTIABLE]
    outputs = render(**scene)[:2]
    generator = torch.Generator().manual_seed(1)
    weights = [torch.randn(output.shape, generator=generator).to(output) for output in outputs]
    gradients = torch.autograd.grad(outputs, inputs, weights)
    names = "image", "alphas", *DIFFERENTIABLE
    results = *outputs, *gradients
    return {name: result.detach().cpu() for name, result in zip(names, results, strict=True)}


def assert_matches_reference(scene, device="cpu", tolerance=1e-4):
    """Compare with the reference in float64, relative to each result's largest value."""
    ours = outputs_and_gradients(rasterize, scene, device)
    expected = outputs_and_gradients(reference.rasterize, scene, dtype=torch.float64)
    for name, value in expected.items():
        assert ours[name].shape == value.shape, name
        if value.numel():
            error = (ours[name] - value).abs().max()
            assert error <= tolerance * value.abs().max() + 1e-6, name
