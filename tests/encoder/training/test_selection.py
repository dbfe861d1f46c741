import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from mind2matter_encoder.training.selection import accuracy, auc, calibration_error, choose

LABELS = np.random.default_rng(0).choice(3, 600, p=[0.6, 0.3, 0.1])


def logits(signal):
    return np.random.default_rng(1).standard_normal((600, 3)) + signal * np.eye(3)[LABELS]


def test_the_first_candidate_stays_unless_another_is_clearly_better():
    jitter = np.random.default_rng(2).normal(0, 0.2, (600, 3))
    for signal, chosen in [(1.03, "usual"), (2, "other")]:
        candidates = {"usual": logits(1), "other": logits(signal) + jitter}
        assert choose(candidates, LABELS, np.arange(600))[0] == chosen


def test_scores_match_scikit_learn():
    chances = np.exp(logits(1).round()) / np.exp(logits(1).round()).sum(1, keepdims=True)
    assert auc(chances, LABELS) == pytest.approx(roc_auc_score(LABELS, chances, multi_class="ovr"))
    expected = balanced_accuracy_score(LABELS, chances.argmax(1))
    assert accuracy(chances, LABELS) == pytest.approx(expected)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    labels = np.repeat([0, 1], 10)
    guesses = np.where(np.arange(20) % 10 < 7, labels, 1 - labels)
    for confidence in (0.7, 0.95):
        chances = np.where(np.eye(2)[guesses], confidence, 1 - confidence)
        assert calibration_error(chances, labels) == pytest.approx(confidence - 0.7)
