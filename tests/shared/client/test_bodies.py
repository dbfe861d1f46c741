"""What the client sends is read back by the server's own reader."""

from contextlib import ExitStack

import mne
import numpy as np
import pytest

from mind2matter.client.bodies import eeg_body
from mind2matter.eeg.recordings import read_uploads
from mind2matter.errors import InputError

NAMES = ["O1", "O2", "Pz", "EOG"]
KINDS = {"face/known": 1, "face/new": 2, "house": 3}
ARRAY = {"channels": NAMES[:3], "sfreq": 100, "unit": "uV", "tmin": -0.1}


def sent(eeg, **options):
    with ExitStack() as files:
        parts = eeg_body(eeg, options, files)["files"]
    return read_uploads([(name, archive.getvalue()) for _, (name, archive) in parts])


@pytest.fixture
def raw():
    info = mne.create_info(NAMES, 100, ["eeg", "eeg", "eeg", "eog"])
    info["bads"] = ["O2"]
    return mne.io.RawArray(np.random.default_rng(0).normal(0, 1e-5, (4, 900)), info, verbose=False)


@pytest.fixture
def epochs(raw):
    events = np.array([[100 * row + 100, 0, row % 3 + 1] for row in range(6)])
    return mne.Epochs(raw, events, KINDS, -0.1, 0.5, baseline=None, verbose=False)


@pytest.mark.parametrize(
    ("event", "rows"), [("house", [2, 5]), (2, [1, 4]), ("face", [0, 1, 3, 4])]
)
def test_epochs_arrive_by_name_code_or_tag_with_their_good_eeg_channels(epochs, event, rows):
    recording = sent(epochs, event=event)
    assert not epochs.preload
    assert (recording.channels, recording.sfreq, recording.tmin) == (("O1", "Pz"), 100, -0.1)
    expected = epochs.get_data(["O1", "Pz"], units="uV", verbose=False)[rows]
    assert recording.data == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("event", [None, "car"])
def test_epochs_of_several_kinds_are_never_pooled_unasked(epochs, event):
    with pytest.raises(InputError, match="face/known, face/new, house"):
        sent(epochs, event=event)


def test_an_evoked_response_arrives_as_one_epoch(epochs):
    evoked = epochs["house"].average()
    expected = evoked.get_data(["O1", "Pz"], units="uV")
    assert sent(evoked).data == pytest.approx(expected[None], abs=1e-4)


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, np.ndarray.tolist])
@pytest.mark.parametrize("shape", [(3, 60), (5, 3, 60)])
def test_an_array_arrives_as_epochs(form, shape):
    data = np.arange(np.prod(shape)).reshape(shape)
    assert np.array_equal(sent(form(data), **ARRAY).data, data.reshape(-1, 3, 60))


def test_samples_travel_in_four_bytes_each():
    data = np.random.default_rng(0).normal(size=(80, 3, 500))
    [(_, (_, archive))] = eeg_body(data, ARRAY, ExitStack())["files"]
    assert len(archive.getvalue()) < 4 * data.size + 2000


def test_what_cannot_be_sent_is_refused_with_the_way_out(raw, epochs, tmp_path):
    zeros = np.zeros((3, 60))
    for eeg, options, advice in [
        (zeros, {"sfreq": 100}, "also needs channels, unit, tmin"),
        (zeros, ARRAY | {"event": 1}, "no events"),
        (zeros, ARRAY | {"qualty": "fine"}, "qualty is not a known field"),
        ([[1, 2], [3]], ARRAY, "ragged"),
        (raw, {}, "cut the RawArray into mne.Epochs"),
        (epochs["house"], {"unit": "uV"}, "MNE knows the unit"),
        (epochs["house"].drop_bad({"eeg": 1e-9}, verbose="error"), {}, "dropped every epoch"),
        (tmp_path / "absent.edf", {}, "no file"),
    ]:
        with pytest.raises(InputError, match=advice):
            sent(eeg, **options)
