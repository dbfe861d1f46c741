import numpy as np
import pytest
from PIL import Image
from pyriemann.estimation import XdawnCovariances
from pyriemann.tangentspace import TangentSpace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.quality import check_recording
from mind2matter.eeg.recordings import find_recordings, read_recording
from mind2matter.eeg.stimuli import read_stimuli
from mind2matter_cli.main import main
from mind2matter_cli.simulator.design import Design
from mind2matter_cli.simulator.runs import simulate_run


def simulate(folder, options=""):
    main(["simulate", "--out", str(folder), *options.split()])


def trials(folder):
    recordings = [read_recording(path) for path in find_recordings([folder])]
    assert all(run.simulated and not check_recording(run) for run in recordings)
    spec = default_spec(recordings)
    cuts = [run.cut(None, spec.tmin, spec.tmax) for run in recordings]
    windows = np.concatenate([preprocess(epochs, spec) for epochs, _ in cuts])
    return windows.astype(float), np.concatenate([codes for _, codes in cuts]).astype(int)


def classical_accuracy(folder, answer):
    (windows, codes), (test_windows, test_codes) = trials(folder / "train"), trials(folder / "test")
    clean = np.ptp(windows, axis=2).max(1) < 75
    decoder = make_pipeline(
        XdawnCovariances(2, estimator="oas"), TangentSpace(), LogisticRegression(max_iter=300)
    )
    decoder.fit(windows[clean], answer(codes[clean]))
    return decoder.score(test_windows, answer(test_codes))


def test_the_classical_decoder_names_40_to_70_percent_of_objects(tmp_path):
    simulate(tmp_path)
    assert 0.4 < classical_accuracy(tmp_path, lambda codes: codes // 10) < 0.7


def test_colour_can_be_read_from_pairs_that_training_never_showed(tmp_path):
    simulate(tmp_path, "--hold-out")
    seen, unseen = (set(trials(tmp_path / part)[1]) for part in ("train", "test"))
    assert (len(seen), len(unseen), seen & unseen) == (30, 10, set())
    assert classical_accuracy(tmp_path, lambda codes: codes % 10) > 0.45


def test_a_run_depends_on_its_seed_and_number_alone():
    def data(run=0, **options):
        return simulate_run(Design(trials=5, **options), run).get_data()[:, :500]

    np.testing.assert_array_equal(data(), data(runs=2))
    assert not np.allclose(data(), data(seed=1), atol=1e-6)
    assert not np.allclose(data(), data(run=1), atol=1e-6)


def test_forty_classes_on_128_channels_in_blocks():
    raw = simulate_run(Design(classes=40, channels=128, trials=80, block=2), 0)
    objects = np.array(raw.annotations.description.tolist(), int) // 10
    assert len(set(raw.ch_names)) == 128
    assert len(set(objects)) == 40
    assert (objects[::2] == objects[1::2]).all()


def test_each_render_has_its_captions_colour_and_changes_no_eeg(tmp_path):
    options = "--classes 2 --runs 1 --trials 40"
    simulate(tmp_path / "with", options + " --images")
    simulate(tmp_path / "without", options)
    np.testing.assert_array_equal(*(trials(tmp_path / name)[0] for name in ("with", "without")))
    stimuli = read_stimuli(tmp_path / "with" / "stimuli.csv")
    for code, caption, band in [("11", "A red car.", 0), ("23", "A blue chair.", 2)]:
        assert stimuli[code].caption == caption
        assert np.asarray(Image.open(stimuli[code].image)).mean((0, 1)).argmax() == band
        assert stimuli[code].mesh.is_file()


def test_bad_options_and_a_folder_in_use_are_refused(tmp_path):
    with pytest.raises(SystemExit, match=r"--classes 41.*40"):
        simulate(tmp_path, "--classes 41")
    (tmp_path / "stimuli.csv").write_text("mine")
    with pytest.raises(SystemExit, match="not empty"):
        simulate(tmp_path)
    assert (tmp_path / "stimuli.csv").read_text() == "mine"
