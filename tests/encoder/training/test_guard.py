from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from mind2matter.errors import InputError
from mind2matter_cli.simulator.design import Design as Experiment
from mind2matter_encoder.encoders import CLASSICAL
from mind2matter_encoder.training.design import Design
from mind2matter_encoder.training.guard import p_value
from tests.encoder.studies import (
    FACES_AND_HOUSES,
    SMALL,
    easy_trials,
    fit,
    recording,
    simulated_study,
    study_of,
)

BLOCKS = Experiment(classes=2, channels=8, runs=4, trials=60, block=15)


def refusal(study, encoders=("linear",)):
    with pytest.raises(InputError, match="chance") as caught:
        fit(study, *encoders)
    return caught.value.message


def test_a_weak_real_signal_is_accepted(muse_runs):
    scores = fit(study_of(muse_runs["subject3"], FACES_AND_HOUSES), *CLASSICAL)[0].card.scores
    assert scores.p_value < 0.01
    assert scores.auc > 0.611  # the classical decoder's 0.621, less 0.01
    assert scores.calibration_error < 0.05


def test_at_most_one_of_twenty_shuffles_of_real_labels_is_accepted(muse_runs):
    study, accepted = study_of(muse_runs["subject1"][:2], FACES_AND_HOUSES), []
    for seed in range(20):
        shuffled = replace(study, shown=np.random.default_rng(seed).permutation(study.shown))
        with suppress(InputError):
            accepted.append(fit(shuffled, *CLASSICAL))
    assert len(accepted) <= 1


def test_repeated_blocks_with_a_signal_are_accepted():
    card = fit(simulated_study(BLOCKS), *CLASSICAL)[0].card
    assert card.scores.p_value < 0.01
    assert not card.confounded


def test_blocks_that_differ_by_their_drift_alone_are_refused():
    study = simulated_study(BLOCKS.model_copy(update={"signal": 0}))
    gains = np.random.default_rng(0).lognormal(0, 0.5, (16, 8, 1)).astype(np.float32)
    drifting = replace(study, windows=study.windows * gains.repeat(15, 0))
    assert "drift" in refusal(drifting, CLASSICAL)


def test_too_few_blocks_are_refused_whatever_the_signal():
    few = BLOCKS.model_copy(update={"trials": 30, "signal": 3})
    assert "8 blocks, too few" in refusal(simulated_study(few))


def test_a_refusal_tells_wrong_labels_from_wrong_markers():
    alike = SMALL.model_copy(update={"signal": 0})
    assert "does not differ reliably" in refusal(simulated_study(alike))
    rng, runs = np.random.default_rng(0), [recording(SMALL, run) for run in range(3)]
    runs = [replace(run, onsets=np.sort(rng.integers(99, 12_000, 96))) for run in runs]
    assert "No response follows the markers" in refusal(simulated_study(runs=runs))


def test_the_best_of_many_candidates_must_clear_a_higher_bar():
    trials, rng = easy_trials(300), np.random.default_rng(0)
    design = Design.of(trials.labels, trials.runs)
    noise = {str(name): rng.standard_normal((300, 3)) for name in range(8)}
    lucky = {"lucky": rng.standard_normal((300, 3)) + 0.2 * np.eye(3)[trials.labels]}
    alone, among = (p_value(trials, design, each, "lucky", 0) for each in (lucky, noise | lucky))
    assert among > 3 * alone


def test_a_run_given_twice_is_refused():
    first = recording(SMALL, 0)
    copy = replace(first, name="copy", data=first.data + 40)
    with pytest.raises(InputError, match="run 0 and copy hold the same trials"):
        simulated_study(runs=[first, recording(SMALL, 1), copy])
