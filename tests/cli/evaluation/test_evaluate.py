import json
import re

import mne
import pytest

from mind2matter_cli.main import main
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.experiment import write_experiment

HOSTILE = "<script>$\\x$</script>"
LABELS = {"1": "car", "2": HOSTILE}


def run(*words):
    main([str(word) for word in words])


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A simulated participant, and a model that knows labels alone."""
    folder = tmp_path_factory.mktemp("lab")
    write_experiment(Design(classes=2, channels=8, runs=2, test_runs=2, trials=80), folder)
    events = [f"--event={tens}{units}={LABELS[tens]}" for tens in LABELS for units in "1234"]
    run("train", folder / "train", *events, "--encoder=linear", "--out", folder / "model")
    return folder


@pytest.fixture(scope="module")
def written(lab):
    run("evaluate", lab / "model", lab / "test", "--out", lab / "report")
    return json.loads((lab / "report/report.json").read_text("utf-8"))


def test_the_model_stands_clear_of_controls_that_stay_at_chance(written):
    decoding = written["decoding"]
    accuracy = decoding["single_trials"]["accuracy"]
    assert list(accuracy) == ["model", "shuffled trials", "noise input", "random times"]
    for control in list(accuracy.values())[1:]:
        assert abs(control["value"] - 0.5) < 0.13
        assert control["high"] < accuracy["model"]["low"]
    assert (written["trials"], written["simulated"], written["confounded"]) == (160, True, False)
    assert sum(decoding["confusion"][n][n] for n in (0, 1)) / 160 == accuracy["model"]["value"]
    assert sum(each["accuracy"]["count"] for each in decoding["reliability"]) == 160


def test_pools_share_no_trial_and_a_perfect_score_keeps_its_doubt(written):
    pools = written["decoding"]["pools"]
    counts = {size: scores["accuracy"]["model"]["count"] for size, scores in pools.items()}
    assert counts == {"1": 160, "2": 80, "5": 32, "10": 16, "20": 8, "40": 4}
    best = pools["40"]["accuracy"]["model"]
    assert best["value"] == 1 and best["low"] < 0.6


def test_the_page_needs_no_other_file_and_labels_stay_text(lab, written):
    page = (lab / "report/report.html").read_text("utf-8")
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 4
    assert not re.search("https?:|<script", page)
    assert "Simulated EEG" in page
    assert "lies above chance and every control" in page
    assert HOSTILE in written["decoding"]["labels"]


def test_eeg_that_holds_no_answer_is_said_to_show_nothing(lab, tmp_path, capsys):
    design = Design(classes=2, channels=8, runs=1, test_runs=0, trials=80, signal=0, seed=1)
    write_experiment(design, tmp_path / "data")
    run("evaluate", lab / "model", tmp_path / "data/train", "--out", tmp_path / "report")
    assert "no decoding is shown" in capsys.readouterr().out


def test_a_training_run_is_refused_under_another_name_rate_format_and_length(lab, tmp_path):
    raw = mne.io.read_raw(lab / "train/run-02_raw.fif", preload=True)
    raw.crop(20, 60, include_tmax=False).resample(256).export(tmp_path / "new.edf")
    with pytest.raises(SystemExit, match=r"new\.edf holds trials.*trained on \(as run-02"):
        run("evaluate", lab / "model", lab / "test", tmp_path / "new.edf", "--out", tmp_path / "r")
    assert not (tmp_path / "r").exists()


def test_a_run_given_twice_is_refused(lab, tmp_path):
    (tmp_path / "copy.fif").write_bytes((lab / "test/run-03_raw.fif").read_bytes())
    with pytest.raises(SystemExit, match="same trials"):
        run("evaluate", lab / "model", lab / "test", tmp_path / "copy.fif", "--out", tmp_path)


def test_by_default_no_report_replaces_an_earlier_one(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report").mkdir()
    run("evaluate", lab / "model", lab / "test/run-03_raw.fif", "--event", "11=CAR")
    assert not list((tmp_path / "report").iterdir())
    report = json.loads((tmp_path / "report-2/report.json").read_text("utf-8"))
    assert report["trials"] == 10
    assert "AUC" not in report["decoding"]["single_trials"]
    assert "70 markers of other events" in " ".join(report["notes"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--scenes=2", "--scenes needs"),
        ("--event=11=bus", "'bus'"),
        ("--event=9=car", "no event 9"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(lab, tmp_path, flags, cause):
    with pytest.raises(SystemExit, match=cause):
        run("evaluate", lab / "model", lab / "test", flags, "--out", tmp_path)


@pytest.mark.slow
def test_captions_and_scenes_beat_their_controls(tmp_path, monkeypatch):
    from mind2matter.settings import DEMO_MODEL

    monkeypatch.setenv("MIND2MATTER_LIBRARY_DIR", str(tmp_path / "library"))
    data, out = tmp_path / "data", tmp_path / "report"
    write_experiment(Design(images=True), data)
    flags = "--captions=12", "--scenes=2", "--pool=4", "--stimuli", data / "stimuli.csv"
    run("evaluate", DEMO_MODEL, data / "test", *flags, "--out", out)
    report = json.loads((out / "report.json").read_text("utf-8"))
    rouge = report["captions"]["scores"]["ROUGE-1 F1"]
    assert rouge["model"]["low"] > rouge["shuffled trials"]["high"]
    assert rouge["model"]["value"] > rouge["label only"]["value"]
    assert len(report["scenes"]["scores"]) == 3
    assert "The first scenes" in (out / "report.html").read_text("utf-8")
    for row in report["scenes"]["scores"].values():
        assert row["true caption"]["value"] < row["noise input"]["value"]
