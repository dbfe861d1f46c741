import numpy as np
import pytest

from mind2matter_encoder.sharpening import Sharpening
from mind2matter_encoder.trials import Trials
from tests.encoder.studies import unit_rows

SEEN, UNSEEN = np.split(unit_rows(550, 128), [500])


def outputs(targets, signal, viewings=1):
    """The mean of an encoder's outputs: shrunk towards a point of its own, and noisy."""
    noise = np.random.default_rng(viewings).normal(0, 0.05 / np.sqrt(viewings), targets.shape)
    return 0.3 + signal * targets + noise


def estimates(shown, signal, viewings, targets):
    trials = Trials(None, np.zeros(len(shown)), shown, None, None, SEEN)
    sharpening = Sharpening.fit(outputs(SEEN[shown], signal), trials)
    return sharpening.apply(outputs(targets, signal, viewings), np.array(viewings))


def test_one_viewing_lands_near_the_mean_target_and_many_on_their_own():
    shown, targets = np.arange(500) % 5, SEEN[:5]
    one, many = (estimates(shown, 0.05, viewings, targets) for viewings in (1, 400))
    assert np.linalg.norm(one - targets.mean(0)) < np.linalg.norm(many - targets.mean(0))
    assert np.linalg.norm(many - targets, axis=1).max() < 0.4


def test_a_faint_signal_in_many_dimensions_still_finds_unseen_targets():
    found = estimates(np.arange(500), 0.06, 50, UNSEEN)
    assert ((found @ UNSEEN.T).argmax(1) == np.arange(50)).mean() > 0.9


def test_noise_gives_the_mean_target_however_many_viewings():
    found = estimates(np.arange(500), 0, 50, UNSEEN)
    assert np.linalg.norm(found - SEEN.mean(0), axis=1).mean() == pytest.approx(0, abs=0.15)
