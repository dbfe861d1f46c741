"""`train --route view` and `evaluate --route view`, on a small simulated study."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from mind2matter.eeg.recordings import read_recording
from mind2matter.errors import Mind2MatterError
from mind2matter.model_folder import read_card
from mind2matter.settings import DEMO_MODEL, Settings
from mind2matter.view_folder import read_view_card, routes
from mind2matter_cli.main import main
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.experiment import write_experiment
from mind2matter_encoder.participant import Participant
from mind2matter_splatter.view.builder import ViewBuilder

BRIEF = "--encoder-steps=2", "--autoencoder-steps=2", "--diffusion-steps=2"


def run(*words):
    main([str(word) for word in words])


def refusal(*words):
    with pytest.raises(SystemExit) as raised:
        run(*words)
    return str(raised.value)


def training(lab, out):
    return "train", lab / "train", "--stimuli", lab / "stimuli.csv", "--route=view", "--out", out


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The demo model's participant, looking at cars and chairs in runs that it has not seen."""
    folder = tmp_path_factory.mktemp("lab")
    write_experiment(Design(classes=2, runs=2, trials=80, images=True), folder)
    return folder


@pytest.fixture
def old_model(tmp_path):
    """A folder as it was written before there was a view route."""
    return shutil.copytree(DEMO_MODEL, tmp_path / "old", ignore=shutil.ignore_patterns("view"))


def encoding(folder, lab):
    card = read_card(folder)
    recording = read_recording(next((lab / "test").iterdir()))
    epochs = recording.cut(["23"], card.input.tmin, card.input.tmax, 0)[0]
    return Participant(folder, card).encode(epochs, "view")


def test_training_adds_the_route_and_changes_no_other_file(lab, old_model):
    before = {path: path.read_bytes() for path in old_model.iterdir()}
    run(*training(lab, old_model), *BRIEF)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert routes(old_model) == ["caption", "view"]
    assert len(read_view_card(old_model).pictures) == 8
    assert "already has a view route" in refusal(*training(lab, old_model))

    builder = ViewBuilder(Settings(models=[old_model]))
    stale = encoding(DEMO_MODEL, lab).model_copy(update={"model": "old"})
    with pytest.raises(Mind2MatterError, match="trained again"):
        builder.build(stale, "draft", 0, old_model, lambda *_: None)


def test_training_that_is_interrupted_leaves_the_model_as_it_was(lab, old_model, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("mind2matter_cli.view.training.fit_denoiser", interrupt)
    before = set(old_model.iterdir())
    with pytest.raises(SystemExit):
        run(*training(lab, old_model), *BRIEF)
    assert set(old_model.iterdir()) == before


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--tmax=0.6", "tmax 0.8, not 0.6"),
        ("--diffusion-steps=0", "--diffusion-steps"),
        ("--region-weight=nan", "--region-weight"),
    ],
)
def test_a_wrong_flag_is_named(lab, old_model, flag, cause):
    assert cause in refusal(*training(lab, old_model), flag)


def test_stimuli_without_images_are_refused_before_anything_is_trained(lab, tmp_path):
    words = "train", lab / "train", "--event=11=car", "--event=21=chair", "--out", tmp_path / "new"
    assert "image column" in refusal(*words, "--route=view")
    assert "needs --route view" in refusal(*words, "--region-weight=0")
    assert not (tmp_path / "new").exists()


def test_evaluating_a_route_that_the_model_lacks_says_how_to_train_it(lab, old_model):
    words = "evaluate", old_model, lab / "test", "--route=view"
    assert "mind2matter train" in refusal(*words)


def test_the_demo_draws_the_right_object_and_colour_and_shuffled_eeg_does_not(lab, tmp_path):
    table = "--stimuli", lab / "stimuli.csv"
    run(
        "evaluate", DEMO_MODEL, lab / "test", *table, "--route=view", "--pool=10", "--out", tmp_path
    )
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    value = {
        (score, name.split()[0]): estimate["value"]
        for score, row in report["views"].items()
        for name, estimate in row.items()
    }
    assert report["simulated"] and "simulated" in (tmp_path / "report.md").read_text("utf-8")
    assert min(value["Right object", "Pictures"], value["Right colour", "Pictures"]) >= 0.7
    assert value["Colour error", "Pictures"] < value["Colour error", "Shuffled"] / 2


def test_without_the_stimuli_a_job_gives_the_same_bytes(lab, tmp_path):
    def build(name):
        (folder := tmp_path / name).mkdir()
        builder = ViewBuilder(Settings())
        scene = builder.build(encoding(DEMO_MODEL, lab), "draft", 1, folder, lambda *_: None)
        return {kind: (folder / file).read_bytes() for kind, file in scene.files.items()}

    first = build("first")
    shutil.move(lab / "stimuli", tmp_path)
    try:
        assert build("second") == first
    finally:
        shutil.move(tmp_path / "stimuli", lab)
    pixels = np.asarray(Image.open(tmp_path / "first/reference.png"))
    assert pixels[pixels.min(2) < 190].mean(0).argmax() == 2  # event 23 is a blue chair


@pytest.mark.slow
def test_a_new_model_gets_both_routes_and_one_table_compares_them(lab, tmp_path):
    steps = "--encoder-steps=200", "--autoencoder-steps=200", "--diffusion-steps=150"
    run(*training(lab, tmp_path / "model"), *steps, "--encoder=linear", "--mapper-steps=0")
    flags = "--route=view", "--pool=10", "--scenes=1", "--ablations", "--compare"
    table = "--stimuli", lab / "stimuli.csv"
    run("evaluate", tmp_path / "model", lab / "test", *table, *flags, "--out", tmp_path)
    scenes = json.loads((tmp_path / "report.json").read_text("utf-8"))["scenes"]
    shares = scenes["Least share of the true extent"]
    assert len(shares) == 6 and "Caption route" in shares
    assert shares["View route"]["value"] > 0.2
