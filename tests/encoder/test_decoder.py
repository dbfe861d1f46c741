import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.eeg.preprocess import preprocess
from tests.encoder.studies import (
    FACES_AND_HOUSES,
    SMALL,
    fit,
    late,
    recording,
    simulated_study,
    study_of,
    unit_rows,
)

UNSEEN = recording(SMALL, SMALL.runs)
CARS = ["11", "12", "13", "14"]


def viewings(model, run, codes):
    spec = model.card.input
    return preprocess(run.cut(codes, spec.tmin, spec.tmax)[0], spec)


def at_random(model, run, count):
    spec, rng = model.card.input, np.random.default_rng(1)
    return preprocess(run.cut_at_random(count, spec.tmin, spec.tmax, rng), spec)


@pytest.fixture(scope="module")
def mixture(captioned_model):
    model = captioned_model
    return np.concatenate([viewings(model, UNSEEN, None)[:40], at_random(model, UNSEEN, 40)])


@given(st.lists(st.integers(0, 79), min_size=1, max_size=40, unique=True))
def test_decoding_is_pooling_what_each_epoch_says_in_any_order(captioned_model, mixture, rows):
    quick = captioned_model.decode(mixture[rows])
    full = captioned_model.pool(captioned_model.read(mixture[rows[::-1]]))
    assert quick.probabilities.sum() == pytest.approx(1)
    assert np.linalg.norm(quick.embedding) == pytest.approx(1)
    np.testing.assert_allclose(quick.probabilities, full.probabilities, atol=3e-3)
    np.testing.assert_allclose(quick.embedding, full.embedding, atol=3e-3)
    assert quick.response_probability == pytest.approx(full.response_probability, abs=1e-3)


def test_a_pool_of_one_is_that_trial(captioned_model, mixture):
    evidence = captioned_model.read(mixture[:5])
    alone = [captioned_model.pool(evidence[[row]]).probabilities for row in range(5)]
    np.testing.assert_allclose(alone, captioned_model.trial_probabilities(evidence))


@pytest.mark.parametrize("seconds", [-0.05, 0, 0.05])
def test_viewings_are_decoded_though_their_markers_come_early_or_late(captioned_model, seconds):
    pooled = captioned_model.decode(viewings(captioned_model, late(UNSEEN, seconds), CARS))
    assert (pooled.verdict, pooled.probabilities.argmax()) == ("decoded", 0)


def test_windows_at_random_times_show_no_response(captioned_model):
    assert captioned_model.decode(at_random(captioned_model, UNSEEN, 40)).verdict == "no_response"


def test_the_embedding_of_a_pool_tells_stimuli_of_one_label_apart(captioned_model):
    embeddings = [
        captioned_model.decode(viewings(captioned_model, UNSEEN, [c])).embedding for c in CARS
    ]
    assert (embeddings @ unit_rows(12)[:4].T).argmax(0).tolist() == [0, 1, 2, 3]


def test_with_labels_alone_the_embedding_is_their_weighted_mean():
    model = fit(simulated_study(), "linear")[0]
    pooled = model.decode(viewings(model, UNSEEN, CARS)[:1])
    mean = pooled.probabilities @ unit_rows(3)
    np.testing.assert_allclose(pooled.embedding, mean / np.linalg.norm(mean), atol=1e-6)


def test_training_finds_and_undoes_a_run_whose_markers_are_late():
    runs = [recording(SMALL, 0), late(recording(SMALL, 1), 6 / 128), recording(SMALL, 2)]
    model, held = fit(simulated_study(runs=runs), "linear")
    np.testing.assert_allclose(held.lags, [0, -6, 0], atol=1)
    assert model.card.scores.accuracy > 0.8


@pytest.mark.parametrize(("name", "least_decoded"), [("subject1", 0.75), ("subject3", 0)])
def test_verdicts_on_a_real_unseen_run_can_be_trusted(muse_runs, name, least_decoded):
    *seen, unseen = muse_runs[name]
    model, rng = fit(study_of(seen, FACES_AND_HOUSES), "xdawn")[0], np.random.default_rng(0)
    real = [model.read(viewings(model, unseen, [code])) for code in FACES_AND_HOUSES]
    rest = model.read(at_random(model, unseen, 400))

    def decoded(evidence, size):
        pools = [model.pool(evidence[rng.permutation(len(evidence))[:size]]) for _ in range(100)]
        return [pool.probabilities.argmax() for pool in pools if pool.verdict == "decoded"]

    for size in (1, 10, 40):
        right = [guess == label for label in (0, 1) for guess in decoded(real[label], size)]
        assert sum(right) >= 0.9 * len(right)
        assert len(decoded(rest, size)) <= 10
    assert len(right) >= least_decoded * 200
