from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from mind2matter.eeg.epochs import from_array
from mind2matter.eeg.fingerprints import count_seen, count_shared, fingerprint
from mind2matter.eeg.preprocess import preprocess, preprocess_kept
from mind2matter.eeg.spec import InputSpec
from mind2matter.errors import InputError

NAMES = ["Fp1", "Cz", "T7", "O2"]
SPEC = InputSpec(channels=NAMES)


def waves(sfreq=256.0, tmin=-0.1, tmax=0.8, count=6, seed=0):
    """The same EEG-like sum of sines, in µV, at whatever times it is sampled."""
    rng = np.random.default_rng(seed)
    frequencies = rng.uniform(0.5, 40, (count, 4, 60, 1))
    phases = rng.uniform(0, 2 * np.pi, frequencies.shape)
    times = tmin + np.arange(round((tmax - tmin) * sfreq) + 1) / sfreq
    return (6 * np.cos(2 * np.pi * frequencies * times + phases) / np.sqrt(frequencies)).sum(2)


def run(data, channels=NAMES, sfreq=256.0, unit="uV", tmin=-0.1, spec=SPEC):
    return preprocess(from_array(data, channels, sfreq, unit, tmin), spec)


def refusal(*args, **kwargs):
    with pytest.raises(InputError) as caught:
        run(*args, **kwargs)
    return caught.value.message


DATA = waves()
EXPECTED = run(DATA)


def test_it_equals_a_butterworth_filter_run_both_ways_with_even_padding():
    spec = InputSpec(channels=NAMES, sfreq=1000, tmin=0, tmax=1)
    data = waves(1000, 0, 1)
    padded = np.pad(data, [(0, 0), (0, 0), (8000, 8000)], "reflect")
    peer = signal.sosfiltfilt(signal.butter(4, (1, 30), "band", fs=1000, output="sos"), padded)
    result = run(data, sfreq=1000, tmin=0, spec=spec)
    np.testing.assert_allclose(result, peer[..., 8000:-8000], atol=0.05)


def test_each_epoch_is_computed_alone():
    assert EXPECTED.shape == (6, 4, SPEC.samples) and EXPECTED.dtype == np.float32
    np.testing.assert_allclose(run(DATA[3]), EXPECTED[3:4], atol=1e-4)


def test_the_callers_epochs_are_left_as_they_were():
    epochs = from_array(DATA, NAMES, 256, "uV", -0.1)
    before = epochs.data.copy()
    preprocess(epochs, SPEC)
    np.testing.assert_array_equal(epochs.data, before)


@pytest.mark.parametrize(("unit", "scale"), [("V", 1e-6), ("mV", 1e-3), ("µV", 1)])
def test_the_unit_makes_no_difference(unit, scale):
    np.testing.assert_allclose(run(DATA * scale, unit=unit), EXPECTED, atol=1e-4)


@given(
    st.permutations(range(4)),
    st.sampled_from(["{}", "{}-le", "EEG {}-REF", "{}.", "{}..", " {} ", "EEG.{}"]),
    st.sampled_from([str, str.lower, str.upper]),
)
def test_channels_match_by_name_in_any_order_and_style(order, style, case):
    names = [case(style.format(NAMES[row])) for row in order]
    np.testing.assert_array_equal(run(DATA[:, order], names), EXPECTED)


def test_an_old_10_20_name_matches_and_a_bipolar_one_does_not():
    np.testing.assert_array_equal(run(DATA, ["Fp1", "Cz", "T3", "O2"]), EXPECTED)
    assert "Fp1 is missing" in refusal(DATA, ["Fp1-F7", "Cz", "T7", "O2"])


@pytest.mark.parametrize("value", [0, np.nan, 1e12])
def test_an_extra_channel_is_ignored_whatever_it_holds(value):
    data = np.insert(DATA, 1, value, axis=1)
    np.testing.assert_array_equal(run(data, ["Fp1", "AUX", *NAMES[1:]]), EXPECTED)


@given(st.floats(100, 2048), st.floats(-0.6, -0.1), st.floats(0.8, 1.3))
def test_another_rate_or_a_longer_window_gives_the_same_signal(sfreq, tmin, tmax):
    result = run(waves(sfreq, tmin, tmax), sfreq=sfreq, tmin=tmin)
    assert (result - EXPECTED).std() < 0.04 * EXPECTED.std()


@given(st.lists(st.floats(-200_000, 200_000), min_size=4, max_size=4))
def test_a_dc_offset_makes_no_difference(offsets):
    np.testing.assert_allclose(run(DATA + np.array(offsets)[:, None]), EXPECTED, atol=0.05)


def test_the_average_reference_ignores_the_recorded_one():
    spec = InputSpec(channels=NAMES, reference="average")
    moved = DATA - waves(seed=1)[:, :1]
    np.testing.assert_allclose(run(moved, spec=spec), run(DATA, spec=spec), atol=1e-3)


def test_input_that_is_already_preprocessed_is_only_cropped():
    spec = InputSpec(channels=NAMES, sfreq=100, tmin=0, tmax=0.79, band=None, unit="a.u.")
    data = np.random.default_rng(0).normal(0.5, 0.01, (3, 4, 100))
    result = run(data, sfreq=100, unit="a.u.", tmin=-0.2, spec=spec)
    np.testing.assert_allclose(result, data[..., 20:], atol=1e-6)
    assert "takes a.u." in refusal(data, sfreq=100, tmin=-0.2, spec=spec)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
def test_epochs_with_a_bad_sample_or_a_flat_channel_are_left_out(bad):
    data = DATA.copy()
    data[1, 2, 100], data[4, 0] = bad, 7.3
    windows, kept = preprocess_kept(from_array(data, NAMES, 256, "uV", -0.1), SPEC)
    assert kept.tolist() == [True, False, True, True, False, True]
    np.testing.assert_allclose(windows, EXPECTED[kept], atol=1e-4)


def changed(row, values):
    data = DATA.copy()
    data[:, row] = values
    return data


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"data": DATA[:, :2], "channels": NAMES[:2]}, "T7, O2 are missing"),
        ({"data": DATA[:, [0, 1, 2, 3, 1]], "channels": [*NAMES, "CZ"]}, "Cz is doubled"),
        ({"data": DATA, "channels": ["Fp1", "Cz", "Cz", "O2"]}, "Cz is doubled"),
        ({"data": changed(2, DATA[:, 1])}, "Cz and T7 hold the same samples"),
        ({"data": DATA[..., :128]}, "too short"),
        ({"data": DATA[..., :1]}, "too short"),
        ({"data": DATA, "tmin": 0}, "needs -0.1 to 0.8 s"),
        ({"data": DATA, "tmin": -100}, "tmin -100"),
        ({"data": DATA, "sfreq": 32}, "sfreq is 32"),
        ({"data": DATA, "sfreq": 1e9}, "sfreq is 1e+09"),
        ({"data": DATA * 0}, "flat signal in Fp1, Cz, T7, O2"),
        ({"data": changed(1, 4300.1)}, "flat signal in Cz"),
        ({"data": changed(1, DATA[:, 1] * 1e-6)}, "flat signal in Cz"),
        ({"data": changed(3, np.nan)}, "NaN or infinite values in O2"),
        ({"data": DATA.swapaxes(1, 2)}, "looks transposed"),
        ({"data": DATA[0].T}, "looks transposed"),
        ({"data": DATA, "channels": NAMES[:3]}, "channels has 3 names"),
        ({"data": [[1, 2], [3]]}, "ragged"),
        ({"data": []}, "shape 0"),
        ({"data": DATA * 1e-6}, "fit unit 'V'"),
        ({"data": DATA * 1e-3}, "fit unit 'mV'"),
        ({"data": DATA, "unit": "V"}, "fit unit 'uV'"),
        ({"data": DATA, "unit": "mV"}, "fit unit 'uV'"),
        ({"data": DATA * 1e6}, "fit none"),
        ({"data": DATA, "unit": "a.u."}, "takes V, mV or uV"),
        ({"data": DATA, "unit": "furlongs"}, "'furlongs'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(request_, cause):
    assert cause in refusal(**request_)


def test_fingerprints_know_a_trial_at_another_rate_and_no_other_trial():
    known = fingerprint(run(waves(count=40)))
    assert count_seen(run(waves(500, count=40), sfreq=500)[5:25], known) == 20
    assert count_seen(run(waves(count=200, seed=1)), known) == 0
    assert count_shared(fingerprint(run(waves(count=40)[30:])), known) == 10


def test_no_epochs_is_refused():
    epochs = from_array(DATA, NAMES, 256, "uV", -0.1)
    with pytest.raises(InputError, match="empty"):
        preprocess(replace(epochs, data=epochs.data[:0]), SPEC)
