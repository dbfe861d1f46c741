"""`mind2matter train`, from files to a model folder."""

import shlex
import shutil

import mne
import numpy as np
import pytest

from mind2matter.eeg.recordings import read_recording
from mind2matter.model_folder import MAPPER_WEIGHTS, read_card, served_models
from mind2matter.settings import Settings
from mind2matter_cli.main import main
from mind2matter_encoder.networks import loop
from mind2matter_encoder.participant import Participant
from mind2matter_encoder.viewings import in_recording
from tests.shared.language_model.tiny_models import save_gpt2

MUSE_EVENTS = "--event 1=house --event 2=face"
EVENTS = " ".join(f"--event 1{colour}=car --event 2{colour}=chair" for colour in "1234")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    options = "--classes 2 --channels 8 --runs 2 --trials 64 --signal 2"
    main(["simulate", "--out", str(folder), *options.split()])
    return folder


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MIND2MATTER_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def train(tmp_path):
    def run(options, *files):
        main(["train", *map(str, files), *shlex.split(options), "--out", "model"])
        return read_card(tmp_path / "model")

    return run


@pytest.fixture
def refusal(train, tmp_path):
    def run(*arguments):
        with pytest.raises(SystemExit) as caught:
            train(*arguments)
        assert not list(tmp_path.glob("*model*"))
        return caught.value.code

    return run


def decode(folder, path, *events):
    card = read_card(folder)
    epochs = in_recording(read_recording(path), events, card)
    return Participant(folder, card).encode(epochs).decoding


def test_two_real_runs_give_a_model_that_reads_a_third(train, real_data, tmp_path, capsys):
    *_, third, _, fifth, sixth = sorted((real_data / "muse-n170" / "subject1").iterdir())
    card = train(MUSE_EVENTS, third, sixth)
    assert list(card.scores.candidates) == ["xdawn", "linear", "power", "mlp"]
    assert not (card.simulated or card.confounded or card.captioned)
    assert "Next: mind2matter serve --model model" in capsys.readouterr().out
    for label in card.labels:
        assert decode(tmp_path / "model", fifth, label).labels[0].label == label


def test_trials_that_nan_spoils_are_left_out_and_counted(train, lab, tmp_path, capsys):
    first, second = sorted((lab / "train").iterdir())
    raw = mne.io.read_raw(first, preload=True, verbose="error")
    for sample in raw.time_as_index(raw.annotations.onset[:3] + 0.3):
        raw[2, sample : sample + 1] = np.nan
    raw.save(tmp_path / first.name, verbose="error")
    assert train(f"{EVENTS} --encoder linear", first.name, second).scores.trials == 2 * 64 - 3
    assert "a recording's end: 3." in capsys.readouterr().out


def test_recordings_that_differ_by_drift_alone_are_refused(refusal, real_data):
    options = "--label-from-folder --window 1 --encoder power --encoder linear --folds 3"
    message = refusal(options, real_data / "emotiv-blocks")
    assert "chance" in message and "drift" in message


@pytest.mark.parametrize(
    ("name", "cause"),
    [("loose-electrodes", "has loose electrodes"), ("almost-no-markers", "has too few markers")],
)
def test_a_failed_recording_is_named_with_its_fault(refusal, real_data, name, cause):
    assert f"{name}.csv {cause}" in refusal(MUSE_EVENTS, real_data / f"muse-n170/broken/{name}.csv")


def test_repeated_recordings_of_a_rhythm_are_learnt_from_their_folders(train, tmp_path):
    rng, times = np.random.default_rng(0), np.arange(20 * 128) / 128
    for number, (label, hertz) in enumerate([("rest", 10), ("task", 21)] * 7):
        data = rng.normal(0, 10, (2, len(times))) * rng.lognormal(0, 0.1, (2, 1))
        data += 6 * np.sin(2 * np.pi * (hertz + rng.uniform(-0.5, 0.5)) * times)
        path = tmp_path / ("new" if number >= 12 else "seen") / label / f"{number}_raw.fif"
        path.parent.mkdir(parents=True, exist_ok=True)
        info = mne.create_info(["O1", "O2"], 128, "eeg")
        mne.io.RawArray(data * 1e-6, info, verbose="error").save(path, verbose="error")
    card = train("--label-from-folder --window 2 --encoder linear --encoder power", "seen")
    assert (card.encoder, card.labels, card.window) == ("power", ["rest", "task"], 2)
    decoding = decode(tmp_path / "model", path)
    assert (decoding.labels[0].label, decoding.epochs_used) == ("task", 10)


def test_labels_shown_in_one_order_in_every_run_are_marked_confounded(train, tmp_path, capsys):
    rng, info = np.random.default_rng(0), mne.create_info(["O1", "O2"], 128, "eeg")
    for run in range(5):
        fading = np.linspace(30, 5, 62 * 128)  # nothing but time
        raw = mne.io.RawArray(rng.normal(0, fading, (2, len(fading))) * 1e-6, info, verbose="error")
        raw.set_annotations(mne.Annotations(np.arange(60) + 1, 0, np.repeat(list("123"), 20)))
        raw.save(tmp_path / f"{run}_raw.fif", verbose="error")
    assert train("--event 1=a --event 2=b --event 3=c --encoder power", tmp_path).confounded
    assert "CONFOUNDED" in capsys.readouterr().out
    assert decode(tmp_path / "model", tmp_path / "0_raw.fif", "a").confounded


def test_an_interrupted_command_resumes_and_ends_as_an_unbroken_one(
    train, lab, tmp_path, monkeypatch, capsys
):
    options, passes, run_epoch = f"{EVENTS} --encoder mlp --epochs 4", [], loop._run_epoch

    def stop_once(*arguments):
        passes.append(None)
        if len(passes) == 7:
            raise KeyboardInterrupt
        run_epoch(*arguments)

    monkeypatch.setattr(loop, "_run_epoch", stop_once)
    with pytest.raises(SystemExit):
        train(options, lab / "train")
    assert "Run the same command to resume" in capsys.readouterr().err
    resumed = train(options, lab / "train")
    assert len(passes) == 3 * 4 + 1  # two folds and the final fit; only the broken pass is redone
    assert not list((tmp_path / "cache" / "training").iterdir())
    shutil.rmtree(tmp_path / "model")
    assert train(options, lab / "train") == resumed


@pytest.mark.slow
def test_ablations_and_the_language_model_reach_the_folder(train, lab, tmp_path, capsys):
    save_gpt2(tmp_path / "tiny")
    card = train(
        f"--stimuli {lab / 'stimuli.csv'} --language-model tiny --mapper-steps 1 --no-label "
        "--no-graph-attention --no-adaptive-margin --epochs 8 --batch-size 16",
        lab / "train",
    )
    assert (card.encoder, card.recipe.graph_attention, card.recipe.margin_weight) == (
        "paper",
        False,
        0,
    )
    assert (card.captioned, card.label_in_prompt, card.simulated) == (True, False, True)
    assert (tmp_path / "model" / MAPPER_WEIGHTS).is_file()
    assert f"Next: MIND2MATTER_LANGUAGE_MODEL={tmp_path / 'tiny'} mind2m" in capsys.readouterr().out
    assert "model" in served_models(Settings(models=["model"], language_model="tiny"))
    [unseen] = (lab / "test").iterdir()
    assert decode(tmp_path / "model", unseen, "chair").labels[0].label == "chair"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "Say what was shown"),
        ("--event 11", "write CODE=LABEL"),
        ("--event 11=car --event 11=chair", "code 11 already means car"),
        ("--event 11=car --event 12=Car", "a model needs two labels"),
        ("--event 11=car --event 99=chair", "--event 99: no file has such an event"),
        (f"{EVENTS} --label-from-folder", "don't go together"),
        (f"{EVENTS} --published-split", "needs --dataset"),
        (f"{EVENTS} --channels O1,Iz", "Iz is missing"),
        (f"{EVENTS} --band 30 1", "must rise"),
        (f"{EVENTS} --folds 1", "--folds is 1"),
        (f"{EVENTS} --epochs 0", "--epochs"),
        (f"{EVENTS} --target image", "image column"),
        (f"{EVENTS} --no-label", "caption column"),
        (f"{EVENTS} --no-graph-attention --encoder mlp", "without --encoder paper"),
        (f"{EVENTS} --language-model .", "Set --language-model to a hub id or a folder"),
    ],
)
def test_options_that_cannot_work_get_one_message_and_write_nothing(refusal, lab, options, cause):
    assert cause in refusal(options, lab / "train")
