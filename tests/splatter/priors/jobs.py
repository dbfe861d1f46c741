"""One small job for a scene builder."""

from mind2matter.schemas.layout import Box, Layout
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.scene import SceneBuilder

# No library has it, so it starts from random points.
LAYOUT = Layout(objects=[Box(prompt="zorblat", center=(0, 0.5, 0), size=(1, 1, 1))])


def build(builder, folder):
    folder.mkdir()
    return builder.build("A zorblat.", LAYOUT, "draft", 0, folder, lambda stage, done: None)


def assert_builds(settings, folder):
    scene = build(SceneBuilder(settings), folder)
    made_by = scene.provenance
    assert (made_by.prior, made_by.scene_prior) == (settings.object_prior, "controlnet")
    assert made_by.rasteriser == ("gsplat" if settings.device == "cuda" else "numba")
    splats = read_ply(folder / scene.files["ply"])
    assert scene.layout.objects[0].splats == (0, len(splats)) and len(splats) > 1000
