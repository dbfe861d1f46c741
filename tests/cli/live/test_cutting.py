import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.errors import InputError
from mind2matter_cli.live.cutting import HISTORY_SECONDS, Cutter

RATE = 256
START = 5000.0  # the stream's clock at its first sample
FIRST, LENGTH = -26, 232  # the samples of -0.1 to 0.8 s


def cut(stamps, onsets, *, numbers=None, chunk=12):
    """Epochs of a channel that counts its samples, so that a value tells where it was cut."""
    numbers = np.arange(len(stamps)) if numbers is None else numbers
    cutter, epochs = Cutter(1, RATE, -0.1, 0.8), []
    for onset in onsets:
        cutter.add_onset(START + onset / RATE)
    for first in range(0, len(stamps), chunk):
        rows = slice(first, first + chunk)
        cutter.add_samples(numbers[None, rows].astype(np.float32), stamps[rows])
        epochs += cutter.take()
    return np.array(epochs)[:, 0]


def steady(seconds):
    return START + np.arange(seconds * RATE) / RATE


@given(st.lists(st.floats(40, 2000), min_size=1, max_size=5).map(sorted), st.integers(1, 3000))
def test_an_epoch_starts_at_its_onset_however_the_samples_arrive(onsets, chunk):
    expected = np.add.outer(onsets, FIRST + np.arange(LENGTH))
    assert cut(steady(10), onsets, chunk=chunk) == pytest.approx(expected, abs=0.05)


def test_the_jitter_of_radio_packets_averages_out():
    jitter = np.random.default_rng(0).normal(0, 0.006, 30 * RATE // 12).repeat(12)
    onsets = np.arange(6 * RATE, 28 * RATE, 150)
    errors = cut(steady(30) + jitter, onsets)[:, 0] - (onsets + FIRST)
    assert np.abs(jitter).max() * RATE > 4
    assert np.abs(errors).max() < 1


def test_an_amplifier_that_runs_slow_keeps_its_onsets():
    stamps = START + np.arange(30 * RATE) / 255
    assert cut(stamps, [25 * RATE])[0, -FIRST] == pytest.approx(25 * 255, abs=0.05)


def test_lost_samples_spoil_only_the_epochs_that_span_them():
    numbers = np.r_[0:2000, 2100:4000]
    onsets = [5, 1500, 1900, 2050, 2110, 2200]
    starts = cut(START + numbers / RATE, onsets, numbers=numbers)[:, -FIRST]
    expected = [np.nan, 1500, np.nan, np.nan, np.nan, 2200]
    assert starts == pytest.approx(expected, abs=0.05, nan_ok=True)


def test_a_late_marker_finds_its_samples_until_they_are_forgotten():
    cutter = Cutter(1, RATE, -0.1, 0.8)
    for stamps in steady(3 * HISTORY_SECONDS).reshape(-1, RATE):
        cutter.add_samples(stamps[None] - START, stamps)
        assert not list(cutter.take())
    cutter.add_onset(START + HISTORY_SECONDS)
    cutter.add_onset(START + 2.5 * HISTORY_SECONDS)
    forgotten, late = cutter.take()
    assert np.isnan(forgotten).all()
    assert late[0, -FIRST] == pytest.approx(2.5 * HISTORY_SECONDS)


@pytest.mark.parametrize("seconds", [-START, 1.8e9])
def test_a_marker_stamped_by_another_clock_is_refused(seconds):
    with pytest.raises(InputError, match="local_clock"):
        cut(steady(2), [seconds * RATE])
