import io
from dataclasses import replace

import pytest
import torch
from PIL import Image

from mind2matter.errors import InputError
from mind2matter.schemas.layout import Box, Layout
from mind2matter.settings import Settings
from mind2matter_splatter.export.ply import read_ply
from mind2matter_splatter.priors.exemplar import OBJECT_RECIPES
from mind2matter_splatter.scene import SceneBuilder

TABLE = Box(prompt="table", center=(0, 0.4, 0), size=(1.4, 0.8, 0.9))
APPLE = Box(prompt="green apple", center=(0.2, 0.9, 0), size=(0.2, 0.2, 0.2), on=0)
APPLE_ALONE = APPLE.model_copy(update={"on": None})


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    return SceneBuilder(Settings(library_dir=tmp_path_factory.mktemp("library")))


def build(builder, folder, *boxes, seed=0, progress=lambda *_: None, ground=None, **hooks):
    folder.mkdir(exist_ok=True)
    layout = Layout(objects=boxes, ground=ground)
    return builder.build("", layout, "draft", seed, folder, progress, **hooks)


def test_a_scene_has_each_object_in_its_refined_box_and_the_ground_beneath(builder, tmp_path):
    reports = []
    scene = build(
        builder, tmp_path, TABLE, APPLE, ground="grass", progress=lambda *r: reports.append(r)
    )
    assert {path.name for path in tmp_path.iterdir()} == set(scene.files.values())
    whole = read_ply(tmp_path / scene.files["ply"])
    for index, box in enumerate(scene.layout.objects):
        own = whole.means[slice(*box.splats)]
        assert torch.equal(own, read_ply(tmp_path / scene.files[f"object_{index}"]).means)
        assert ((own - torch.tensor(box.center)).abs() <= 0.54 * torch.tensor(box.size)).all()
    assert whole.means[scene.layout.objects[-1].splats[1] :, 1].max() <= 1e-3

    assert [source.name for source in scene.provenance.sources] == ["table", "green apple"]
    stages, fractions = zip(*reports, strict=True)
    assert [*dict.fromkeys(stages)] == ["objects", "scene", "files"]
    assert [*fractions] == sorted(fractions)


def test_the_same_seed_gives_the_same_bytes_and_another_does_not(builder, tmp_path):
    def ply(name, seed):
        build(builder, tmp_path / name, TABLE, APPLE, seed=seed)
        return (tmp_path / name / "scene.ply").read_bytes()

    assert ply("first", 3) == ply("again", 3) != ply("other", 4)


def test_previews_start_with_the_first_step_and_leave_the_scene_as_it_is(builder, tmp_path):
    events = []
    build(builder, tmp_path / "plain", APPLE_ALONE)
    build(
        builder,
        tmp_path / "watched",
        APPLE_ALONE,
        progress=lambda stage, done: events.append(done),
        preview=events.append,
    )
    red, green, blue = Image.open(io.BytesIO(events[0])).getpixel((128, 140))
    assert green > max(red, blue) + 20
    plain, watched = (tmp_path / name / "scene.ply" for name in ("plain", "watched"))
    assert plain.read_bytes() == watched.read_bytes()


class Saves:
    """A checkpoint that is due at every step."""

    def __init__(self, state=None):
        self.states = [state]

    def load(self):
        return self.states[0]

    def due(self):
        return self.states[0] is None

    def save(self, state):
        self.states.append(state)


def test_a_build_resumes_from_any_checkpoint_to_the_same_bytes(builder, tmp_path, monkeypatch):
    short = replace(OBJECT_RECIPES["draft"], steps=10, densify_every=3, splats=2000)
    monkeypatch.setitem(OBJECT_RECIPES, "draft", short)

    def ply(saves):
        steps = []
        build(
            builder, tmp_path, TABLE, APPLE, progress=lambda *r: steps.append(r), checkpoint=saves
        )
        return (tmp_path / "scene.ply").read_bytes(), len(steps)

    whole, steps = ply(saves := Saves())
    # In the first object, the second, and the scene. A finished object repeats its last step.
    for step, skipped in (5, 5), (14, 13), (27, 25):
        assert ply(Saves(saves.states[1 + step])) == (whole, steps - skipped)

    monkeypatch.setitem(OBJECT_RECIPES, "draft", replace(short, final_rate=0.2))
    assert ply(Saves(saves.states[15]))[1] == steps


def test_a_missing_exemplar_fails_before_any_object_is_made(builder, tmp_path):
    unknown = APPLE.model_copy(update={"prompt": "zyzzyva"})
    with pytest.raises(InputError, match="library add"):
        build(builder, tmp_path, TABLE, unknown, progress=lambda *_: pytest.fail("work began"))


def test_a_closed_container_shows_what_it_holds_and_says_so(builder, tmp_path):
    house = Box(prompt="house", center=(0, 2, 0), size=(4, 4, 4))
    cat = Box(prompt="cat", center=(0, 1, 0), size=(1, 1, 1), inside=0)
    scene = build(builder, tmp_path, house, cat)
    assert read_ply(tmp_path / scene.files["object_0"]).logits.sigmoid().max() < 0.1
    assert "house is see-through" in scene.provenance.notes[0]
