import mne
import numpy as np
import pytest

from mind2matter.eeg.default_spec import default_spec
from mind2matter.eeg.quality import check_recording
from mind2matter.eeg.recordings import read_recording
from mind2matter.errors import InputError


@pytest.fixture
def reread(tmp_path):
    def save_and_read(source):
        source.save(tmp_path / "run.fif", overwrite=True, verbose="error")
        return read_recording(tmp_path / "run.fif")

    return save_and_read


def test_a_cropped_run_keeps_its_events_on_their_samples(raw, reread):
    whole = reread(raw).cut(["2"], -0.1, 0.8)[0]
    cropped = reread(raw.crop(2.5)).cut(["2"], -0.1, 0.8)[0]
    np.testing.assert_array_equal(cropped.data, whole.data[1:])


def test_latency_moves_the_window_and_time_counts_from_the_stimulus(raw, reread):
    epochs, _ = reread(raw).cut(["1"], 0, 0.5, latency=0.25)
    assert epochs.tmin == 0
    np.testing.assert_allclose(epochs.data[0, :, 0], raw.get_data()[:, 320] * 1e6, rtol=1e-6)


def test_epochs_past_an_end_or_over_a_bad_span_are_marked(raw, reread):
    raw.annotations.append(5.2, 0.1, "BAD_blink")
    epochs, codes = reread(raw).cut(None, -1.01, 0.5)
    assert len(codes) == 10
    assert np.flatnonzero(np.isnan(epochs.data).any((1, 2))).tolist() == [0, 4, 5]


def test_an_absent_event_is_refused_with_those_present(raw, reread):
    with pytest.raises(InputError, match=r"no event 7.*1 \(×5\), 2 \(×5\)"):
        reread(raw).cut(["7"], 0, 0.5)


@pytest.mark.parametrize("epoched", [False, True])
def test_windows_cut_at_random_are_locked_to_no_stimulus(raw, reread, epoched):
    raw.apply_function(lambda x: x / 10 + 100e-6 * np.isin(np.arange(len(x)) % 256, range(40, 50)))
    source = mne.Epochs(raw, None, None, -0.1, 0.8, None, verbose="error") if epoched else raw
    recording = reread(source)
    locked = recording.cut(None, -0.1, 0.8)[0].data.mean(0)
    loose = recording.cut_at_random(400, -0.1, 0.8, np.random.default_rng(0)).data.mean(0)
    assert np.ptp(loose) < 0.15 * np.ptp(locked)


def test_the_default_input_leaves_out_a_flat_reference_and_fits_given_epochs(raw, reread):
    raw.apply_function(lambda x: 0 * x, "Cz")
    spec = default_spec([reread(raw), reread(mne.Epochs(raw, None, None, 0, 0.5, None))])
    assert (spec.channels, spec.tmin, spec.tmax) == (("Fp1", "O1", "O2"), 0, 0.5)
    with pytest.raises(InputError, match="must rise"):
        default_spec([reread(raw)], band=(30, 1))


def test_mains_hum_is_no_loose_electrode(raw, reread):
    raw.apply_function(lambda x: x + 300e-6 * np.sin(2 * np.pi * 50 * raw.times))
    assert check_recording(reread(raw), ()) == []


def test_each_broken_muse_file_gets_its_own_fault(real_data):
    folder = real_data / "muse-n170"
    with pytest.raises(InputError, match=r"has loose electrodes.*TP9"):
        check_recording(read_recording(folder / "broken" / "loose-electrodes.csv"))
    [warning] = check_recording(read_recording(folder / "broken" / "almost-no-markers.csv"))
    assert "too few markers: 28 in 24 s" in warning
    assert not any(check_recording(read_recording(path)) for path in folder.glob("subject*/*"))


def test_an_event_between_two_samples_keeps_its_time(raw, reread):
    raw.apply_function(lambda x: 20e-6 * np.sin(2 * np.pi * 25 * raw.times) + 4e-3)
    raw.set_annotations(mne.Annotations([1.002, 2.0135], 0, "1"))
    epochs, _ = reread(raw).cut(None, -0.1, 0.8)
    times = np.add.outer([1.002, 2.0135], epochs.times)
    np.testing.assert_allclose(epochs.data[:, 0], 20 * np.sin(50 * np.pi * times) + 4000, atol=0.1)
