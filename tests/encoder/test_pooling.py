import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter_encoder.pooling import LEAST_CORRELATION, Pooling, fit_scale, pools_within


def evidence(bias, runs=40, trials=100):
    """Two labels whose means lie one standard deviation of a trial's noise apart."""
    rng = np.random.default_rng(0)
    labels, groups = np.arange(runs * trials) % 2, np.arange(runs * trials) // trials
    values = labels - 0.5 + rng.standard_normal(len(labels)) + rng.normal(0, bias, runs)[groups]
    return np.stack([np.zeros_like(values), values], 1), labels, groups


@given(st.floats(LEAST_CORRELATION, 0.99), st.integers(1, 100_000))
def test_each_viewing_adds_evidence_but_confidence_levels_off(correlation, count):
    pooling = Pooling(1.0, correlation)
    assert pooling.worth(1) == 1
    assert pooling.worth(count) < pooling.worth(count + 1) < min(count + 1, 1 / correlation)


@pytest.mark.parametrize("stretch", [1e-3, 1, 1e3])
def test_calibration_recovers_the_true_log_odds_from_logits_of_any_size(stretch):
    logits, labels, _ = evidence(0)
    assert fit_scale(logits * stretch, labels) * stretch == pytest.approx(1, abs=0.1)


def test_a_perfect_score_on_few_trials_is_no_certainty():
    assert fit_scale(np.eye(2)[[0, 1] * 5], np.array([0, 1] * 5)) < np.log(100)


def test_the_bias_that_a_run_shares_is_bounded_from_above():
    assert Pooling.fit(*evidence(0)).correlation < 0.03
    true = 0.5**2 / (1 + 0.5**2)
    assert true < Pooling.fit(*evidence(0.5)).correlation < 2 * true


@given(st.lists(st.integers(0, 4), min_size=1, max_size=60), st.integers(1, 9))
def test_pools_stay_within_a_cell_and_are_as_full_as_they_can_be(cells, size):
    cells = np.array(cells)
    pools = pools_within(cells, size)
    assert all(len(set(cells[pools == pool])) == 1 for pool in range(pools.max() + 1))
    assert np.bincount(pools).max() <= size
    assert pools.max() + 1 == np.ceil(np.bincount(cells) / size).sum()
