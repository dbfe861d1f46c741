"""Small models, trained here, guide the optimiser through the production loaders and recipes.

Random weights cannot show a wrong sign, scale or order of views. These can.
"""

import math

import numpy as np
import pytest
import torch
from trimesh.transformations import rotation_matrix

from mind2matter.errors import Mind2MatterError
from mind2matter.settings import Settings
from mind2matter_splatter.optimise.part import Shape, fit
from mind2matter_splatter.optimise.scene_level import optimise_scene
from mind2matter_splatter.optimise.start import on_surface
from mind2matter_splatter.priors import controlnet, load_object_prior, load_scene_prior, mvdream
from mind2matter_splatter.priors.base import Subject
from mind2matter_splatter.priors.guidance import DiffusionGuide
from tests.splatter.priors import small_models, training
from tests.splatter.priors.silhouettes import distil, iou
from tests.splatter.priors.training import COLORS, OBJECTS, blocks, spanning

pytestmark = pytest.mark.slow

AIM, MARGIN = 0.7, 0.1  # of the IoU
MISORIENTED = [
    *(rotation_matrix(turns * math.pi / 2, (0, 1, 0)) for turns in (1, 2, 3)),
    *(np.diag(1 - 2 * np.eye(4)[axis]) for axis in range(3)),
]
# The ControlNet is trained on random boxes, and so on neither of these.
LAYOUTS = {
    "red blocks": spanning(
        ((-0.45, -0.45, -0.4), (-0.05, 0.4, 0)), ((0.05, -0.45, 0.05), (0.45, -0.05, 0.45))
    ),
    "blue blocks": spanning(
        ((-0.45, 0.05, 0.05), (0.45, 0.45, 0.45)), ((0.05, -0.45, -0.45), (0.45, -0.05, -0.05))
    ),
}
SCENES = {caption: blocks(boxes, COLORS[caption]) for caption, boxes in LAYOUTS.items()}


@pytest.fixture(scope="module")
def object_prior(tmp_path_factory):
    folder = small_models.publish_mvdream(training.train_mvdream(), tmp_path_factory.mktemp("mv"))
    return load_object_prior(Settings(object_prior="mvdream", mvdream=str(folder)))


@pytest.fixture(scope="module")
def scene_prior(tmp_path_factory):
    folder = tmp_path_factory.mktemp("controlled")
    small_models.publish_controlled(*training.train_controlnet(), folder)
    models = {model.name: str(model) for model in folder.iterdir()}
    return load_scene_prior(Settings(scene_prior="controlnet", **models))


def assert_makes(prior, prompt, solids):
    """The result is the prompt's own solid: not the other, and neither turned nor mirrored."""
    guide = prior.guide(Subject(prompt, boxes=LAYOUTS.get(prompt, ())))
    splats = distil(guide, prior.recipe("draft", warm=False))
    own = iou(splats, solids[prompt])
    other = max(iou(splats, solid) for name, solid in solids.items() if name != prompt)
    misoriented = max(iou(splats, solids[prompt].transformed(each)) for each in MISORIENTED)
    print(f"\n{prompt}: own {own:.2f}, other {other:.2f}, misoriented {misoriented:.2f}")
    assert own >= AIM and own >= max(other, misoriented) + MARGIN
    return splats


def flip_the_sign(monkeypatch):
    denoise = DiffusionGuide.denoise
    monkeypatch.setattr(
        DiffusionGuide,
        "denoise",
        lambda guide, latents, *rest: 2 * latents - denoise(guide, latents, *rest),
    )


def reverse_the_views(monkeypatch):
    labels = mvdream.camera_labels
    monkeypatch.setattr(mvdream, "camera_labels", lambda cameras: labels(cameras).flip(0))


def mirror_the_depth(monkeypatch):
    picture = controlnet.depth_picture
    monkeypatch.setattr(controlnet, "depth_picture", lambda *given: picture(*given).flip(-1))


@pytest.mark.parametrize("prompt", OBJECTS)
def test_mvdream_makes_the_object_of_its_prompt(object_prior, prompt):
    assert_makes(object_prior, prompt, OBJECTS)


def test_a_long_run_does_not_swell_the_object_until_it_fills_the_view(object_prior):
    recipe = object_prior.recipe("standard", warm=False)
    own = iou(distil(object_prior.guide(Subject("crane")), recipe), OBJECTS["crane"])
    print(f"\ncrane at standard quality: own {own:.2f}")
    assert own > 0.5  # a full view scores 0.36


@pytest.mark.parametrize("spoil", [flip_the_sign, reverse_the_views])
def test_a_spoilt_mvdream_does_not(object_prior, monkeypatch, spoil):
    spoil(monkeypatch)
    with pytest.raises((AssertionError, Mind2MatterError)):
        assert_makes(object_prior, "stool", OBJECTS)


@pytest.mark.parametrize("caption", LAYOUTS)
def test_controlnet_puts_the_colour_of_its_caption_where_the_depth_says(scene_prior, caption):
    splats = assert_makes(scene_prior, caption, SCENES)
    color = splats.logits.sigmoid() @ splats.colors
    assert color.argmax() == np.argmax(COLORS[caption])


@pytest.mark.parametrize("spoil", [flip_the_sign, mirror_the_depth])
def test_a_spoilt_controlnet_does_not(scene_prior, monkeypatch, spoil):
    spoil(monkeypatch)
    with pytest.raises((AssertionError, Mind2MatterError)):
        assert_makes(scene_prior, "red blocks", SCENES)


def test_the_scene_stage_draws_a_stray_object_back_to_its_box(scene_prior):
    caption = "blue blocks"
    boxes = LAYOUTS[caption]
    parts = []
    for box in boxes:
        solid = blocks([box.model_copy(update={"center": (0, 0, 0)})], COLORS[caption]).normalised()
        parts.append(fit(box, Shape(on_surface(solid, 2000, 0), torch.tensor(solid.extent))))
    start = [parts[0], parts[1].moved(torch.tensor([-0.08, 0, 0.08]))]
    guide = scene_prior.guide(Subject(caption, boxes=boxes))
    recipe = scene_prior.recipe("standard", warm=True)
    end = optimise_scene(start, guide, recipe, torch.Generator().manual_seed(0), None)

    errors = [
        float((now.centre - home.centre).norm()) for now, home in zip(end, parts, strict=True)
    ]
    print(f"\nfrom 0 and 0.113 to {errors[0]:.3f} and {errors[1]:.3f}")
    assert max(errors) < 0.05
