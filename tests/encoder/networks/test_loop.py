import numpy as np
import pytest

from mind2matter.errors import InputError
from mind2matter.model_folder import Recipe
from mind2matter_encoder.encoders.base import Fitting
from mind2matter_encoder.encoders.neural import NeuralEncoder
from tests.encoder.studies import easy_trials

TRIALS = easy_trials(48)


def fit(recipe, name="mlp", trials=TRIALS, **fitting):
    return NeuralEncoder.fit(trials, Fitting(name, recipe, **fitting))


def assert_same_weights(one, other):
    np.testing.assert_equal(one.tensors(), other.tensors())


def test_training_stops_early_and_keeps_its_best_epoch():
    reports, trials = [], easy_trials(240)
    trials.windows[:] += 6 * np.random.default_rng(1).standard_normal(trials.windows.shape)
    stopped = fit(Recipe(patience=3, batch_size=16), trials=trials, report=reports.append)
    assert 3 < len(reports) < 40
    losses = [float(report.split()[-1]) for report in reports]
    assert losses[-4] == min(losses)
    assert_same_weights(stopped, fit(Recipe(epochs=len(reports) - 3, batch_size=16), trials=trials))


@pytest.mark.parametrize("name", ["mlp", "paper"])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, name):
    def interrupt(report):
        raise KeyboardInterrupt

    recipe, checkpoint, reports = Recipe(epochs=3, batch_size=16), tmp_path / "state", []
    with pytest.raises(KeyboardInterrupt):
        fit(recipe, name, checkpoint=checkpoint, report=interrupt)
    resumed = fit(recipe, name, checkpoint=checkpoint, report=reports.append)
    assert [report.split(",")[0] for report in reports] == ["epoch 2", "epoch 3"]
    assert_same_weights(resumed, fit(recipe, name))


def test_divergence_is_an_error_that_names_the_learning_rate():
    with pytest.raises(InputError, match="lower --learning-rate"):
        fit(Recipe(learning_rate=1e30, batch_size=8))


@pytest.mark.gpu
def test_a_network_trained_on_a_gpu_resumes_there_and_serves_on_a_cpu(tmp_path):
    for epochs in (2, 12):
        recipe = Recipe(epochs=epochs, batch_size=8)
        encoder = fit(recipe, "paper", device="cuda", checkpoint=tmp_path / "state")
    assert (encoder.encode(TRIALS.windows).logits.argmax(1) == TRIALS.labels).mean() > 0.8
