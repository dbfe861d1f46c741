import pickle
from pathlib import Path

import mne
import mne_bids
import numpy as np
import pytest
import pyxdf

from mind2matter.eeg.preprocess import preprocess
from mind2matter.eeg.recordings import companions, find_recordings, read_recording, read_uploads
from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError
from tests.shared.eeg.recordings.writers import WRITERS

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
mne.set_log_level("warning")


def model_input(recording):
    epochs, codes = recording.cut(["1", "2"], -0.1, 0.8)
    return preprocess(epochs, InputSpec(channels=["Fp1", "Cz", "O1", "O2"])), codes.tolist()


@pytest.mark.parametrize("name", WRITERS)
def test_one_run_gives_the_same_input_in_every_format_from_disk_or_upload(raw, tmp_path, name):
    raw.save(tmp_path / "plain_raw.fif")
    expected, codes = model_input(read_recording(tmp_path / "plain_raw.fif"))
    path = tmp_path / name
    WRITERS[name](raw, path)
    files = [(file.name, file.read_bytes()) for file in [*companions(path), path]]
    for recording in (read_recording(path), read_uploads(files)):
        windows, found = model_input(recording)
        assert found == codes == ["1", "2"] * 5
        assert (windows - expected).std() < (0.06 if "500" in name else 1e-3) * expected.std()


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9])
def test_a_truncated_file_is_refused(raw, tmp_path, name, share):
    path = tmp_path / name
    WRITERS[name](raw, path)
    data = path.with_suffix(".eeg") if name.endswith(".vhdr") else path
    content = data.read_bytes()
    end = int(share * len(content))
    data.write_bytes(content[: content.index(b"\n", end) + 9 if "csv" in name else end + 1])
    with pytest.raises(InputError, match="truncated"):
        read_recording(path)


def test_brainvision_data_that_ends_on_a_whole_sample_before_its_markers_is_refused(raw, tmp_path):
    raw.export(tmp_path / "run.vhdr")
    (tmp_path / "run.eeg").write_bytes((tmp_path / "run.eeg").read_bytes()[: 16 * 1000])
    with pytest.raises(InputError, match="before its last marker"):
        read_recording(tmp_path / "run.vhdr")


@pytest.mark.parametrize("missing", ["run.eeg", "run.vmrk"])
def test_a_missing_companion_is_named(raw, tmp_path, missing):
    raw.export(tmp_path / "run.vhdr")
    (tmp_path / missing).unlink()
    with pytest.raises(InputError, match=f"companion file {missing}"):
        read_recording(tmp_path / "run.vhdr")


class Hostile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.npy", lambda path, value: np.save(path, np.array([value]))),
        ("a.npz", lambda path, value: np.savez(path, data=np.array([value]))),
        ("a.npy", lambda path, value: path.write_bytes(pickle.dumps(value))),
    ],
)
def test_a_pickle_is_refused_and_never_run(tmp_path, name, save):
    save(tmp_path / name, Hostile(tmp_path / "ran"))
    with pytest.raises(InputError, match="pickled"):
        read_recording(tmp_path / name, unit="uV", sfreq=256)
    assert not (tmp_path / "ran").exists()


def test_a_bare_array_needs_its_unit_and_rate(raw, tmp_path):
    np.save(tmp_path / "run.npy", raw.get_data())
    for given, cause in [({"unit": "V"}, "--sfreq"), ({"sfreq": 256}, "--unit")]:
        with pytest.raises(InputError, match=cause):
            read_recording(tmp_path / "run.npy", **given)
    recording = read_recording(tmp_path / "run.npy", unit="V", sfreq=256)
    assert recording.channels == ("1", "2", "3", "4")
    np.testing.assert_allclose(recording.data, raw.get_data() * 1e6, rtol=1e-6)


def test_an_edf_without_a_unit_is_not_taken_for_volts(raw, tmp_path):
    path = tmp_path / "run.edf"
    raw.export(path)
    path.write_bytes(path.read_bytes().replace(b"uV      ", b" " * 8))
    with pytest.raises(InputError, match="--unit"):
        read_recording(path)
    np.testing.assert_allclose(
        read_recording(path, unit="uV").data, raw.get_data() * 1e6, atol=0.01
    )


def test_a_rate_that_contradicts_the_file_is_refused(raw, tmp_path):
    raw.save(tmp_path / "run_raw.fif")
    with pytest.raises(InputError, match="recorded at 256 Hz"):
        read_recording(tmp_path / "run_raw.fif", sfreq=128)


def test_a_bids_folder_gives_one_participants_runs_with_their_events(raw, tmp_path):
    raw.set_annotations(raw.annotations.copy().rename({"1": "house", "2": "face"}))
    for subject, run in [("01", 1), ("01", 2), ("02", 1)]:
        place = mne_bids.BIDSPath(subject, task="look", run=run, datatype="eeg", root=tmp_path)
        mne_bids.write_raw_bids(
            raw, place, event_id={"house": 1, "face": 2}, format="EDF", allow_preload=True
        )
    with pytest.raises(InputError, match="2 participants"):
        find_recordings([tmp_path])
    paths = find_recordings([tmp_path / "sub-01"])
    assert len(paths) == 2
    table = paths[0].with_name(paths[0].name.replace("eeg.edf", "events.tsv"))
    table.write_text(table.read_text().replace("house", "hut"))
    recording = read_recording(paths[0])
    assert recording.events == {"hut": 5, "face": 5}
    assert model_input(recording)[1] == ["1", "2"] * 5


@pytest.mark.parametrize(
    ("name", "reader", "events"),
    [
        ("Newtest17-256.bdf", mne.io.read_raw, {"254": 40, "255": 40}),
        ("bv_export_bv_txt_bin_multi.vhdr", mne.io.read_raw, {"10": 4, "11": 4, "12": 4}),
        ("bv_export_bv_txt_bin_multi3.set", mne.io.read_raw, {"10": 4, "11": 4, "12": 4}),
        ("bv_export_edf+.edf", mne.io.read_raw, {"10": 4, "11": 4, "12": 4}),
        (
            "bv_export_bv_txt_bin_multi_epoched.set",
            mne.read_epochs_eeglab,
            dict.fromkeys(["10", "11", "12"], 4),
        ),
        ("muse-run1-epo.fif", mne.read_epochs, {"house": 108, "face": 89}),
    ],
)
def test_real_files_read_as_mne_reads_them(real_data, name, reader, events):
    recording = read_recording(real_data / "formats" / name)
    peer = reader(real_data / "formats" / name)
    channels = [name for name in peer.copy().pick("eeg").ch_names if "EOG" not in name]
    assert (list(recording.channels), recording.sfreq) == (channels, peer.info["sfreq"])
    np.testing.assert_allclose(recording.data, peer.get_data(channels) * 1e6, rtol=1e-6)
    assert recording.events == events


def test_a_real_xdf_reads_as_pyxdf_reads_it_and_no_epoch_spans_its_gap(real_data):
    path = real_data / "formats" / "clock_resets.xdf"
    recording, (markers, eeg) = read_recording(path, unit="uV"), pyxdf.load_xdf(path)[0]
    whole = np.isfinite(recording.data[0])
    assert np.flatnonzero(~whole).tolist() == [eeg["info"]["segments"][0][1]]
    np.testing.assert_array_equal(recording.data[:, whole], eeg["time_series"][whole].T)
    assert recording.codes.tolist() == [code for [code] in markers["time_series"]]
    times = np.interp(recording.onsets, np.arange(len(whole)), eeg["time_stamps"])
    np.testing.assert_allclose(times, markers["time_stamps"], atol=0.001)


def test_a_real_eeglab_header_needs_its_whole_data_file(real_data):
    header = real_data / "formats" / "bv_export_bv_txt_bin_multi3.set"
    [data] = companions(header)
    files = [(header.name, header.read_bytes()), (data.name, data.read_bytes()[:-136])]
    with pytest.raises(InputError, match="companion file"):
        read_uploads(files[:1])
    with pytest.raises(InputError, match="truncated"):
        read_uploads(files)


def test_only_the_eeg_of_an_emotiv_file_is_read(real_data):
    recording = read_recording(real_data / "emotiv-blocks" / "car" / "sub2_C1.edf")
    assert len(recording.channels) == 14
    assert recording.cut_windows(1.0).data.shape == (63, 14, 128)
