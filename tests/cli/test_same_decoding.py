"""One real run, in every form it may arrive in, through a model trained on the others."""

import mne
import numpy as np
import pytest
from scipy.signal import resample_poly

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.preprocess import preprocess_kept
from mind2matter.eeg.recordings import read_recording
from mind2matter_cli.main import main
from mind2matter_encoder.model import Model
from tests.shared.eeg.recordings.writers import WRITERS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(scope="module")
def runs(real_data):
    return sorted(map(str, (real_data / "muse-n170" / "subject1").iterdir()))


@pytest.fixture(scope="module")
def decode(runs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    flags = "--event=1=house", "--event=2=face", "--encoder=xdawn", "--folds=2"
    main(["train", *runs[:5], *flags, f"--out={folder}"])
    model = Model.load(folder)

    def probabilities(epochs):
        """Of a house: for each trial alone, and then for each ten pooled."""
        evidence = model.read(preprocess_kept(epochs, model.card.input)[0])
        tens = [model.pool(evidence[n : n + 10]) for n in range(0, len(evidence), 10)]
        alone = model.trial_probabilities(evidence)[:, 0]
        return np.r_[alone, [pooled.probabilities[0] for pooled in tens]]

    return probabilities


@pytest.fixture(scope="module")
def raw(runs):
    run = read_recording(runs[5])
    raw = mne.io.RawArray(run.data * 1e-6, mne.create_info(list(run.channels), 256, "eeg"))
    inside = (run.onsets > 256) & (run.onsets < raw.n_times - 256)
    return raw.set_annotations(mne.Annotations(run.onsets[inside] / 256, 0, run.codes[inside]))


@pytest.fixture(scope="module")
def epochs(raw):
    return mne.Epochs(raw, tmin=-0.1, tmax=0.8, baseline=None, preload=True)


def as_sent(epochs):
    return from_array(epochs.get_data(), epochs.ch_names, epochs.info["sfreq"], "V", epochs.tmin)


@pytest.mark.parametrize("name", [name for name in WRITERS if "500" not in name])
def test_every_format_decodes_alike(decode, raw, epochs, tmp_path, name):
    WRITERS[name](raw, tmp_path / name)
    reread = read_recording(tmp_path / name).cut(["1", "2"], -0.1, 0.8)[0]
    np.testing.assert_allclose(decode(reread), decode(as_sent(epochs)), atol=0.002)


@pytest.mark.parametrize("sfreq", [100, 128, 200, 250, 500, 1000])
def test_another_rate_decodes_alike(decode, raw, epochs, tmp_path, sfreq):
    expected = decode(as_sent(epochs))
    data = resample_poly(epochs.get_data(), sfreq, 256, axis=2, padtype="reflect")
    sent = from_array(data, epochs.ch_names, sfreq, "V", epochs.tmin)
    raw.copy().crop(0, 119, include_tmax=False).resample(sfreq, npad=256).save(tmp_path / "a.fif")
    saved = read_recording(tmp_path / "a.fif").cut(["1", "2"], -0.1, 0.8)[0]
    np.testing.assert_allclose(decode(sent), expected, atol=0.03)
    np.testing.assert_allclose(decode(saved)[:190], expected[:190], atol=0.03)
