"""The contract that every encoder keeps."""

import sys
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import safetensors.numpy

from mind2matter.errors import InputError, UnavailableError
from mind2matter.model_folder import Recipe
from mind2matter_cli.commands import train
from mind2matter_encoder.encoders import ENCODERS, encoder_class
from mind2matter_encoder.encoders.base import Fitting
from mind2matter_encoder.networks.baselines import CLASSES
from tests.encoder.studies import easy_trials

RECIPE = Recipe(epochs=8, batch_size=16, learning_rate=2e-3)
SEEN, UNSEEN = easy_trials(), easy_trials(60, seed=1)


@pytest.fixture(
    params=[pytest.param(n, marks=[pytest.mark.eval_extra] * (n in CLASSES)) for n in ENCODERS]
)
def name(request):
    return request.param


def fit(name, trials, **recipe):
    return encoder_class(name).fit(trials, Fitting(name, RECIPE.model_copy(update=recipe)))


@cache
def fitted(name):
    return fit(name, SEEN, epochs=20 if name in CLASSES else 8)


def test_it_names_the_label_and_the_target_of_unseen_trials(name):
    logits, embeddings = fitted(name).encode(UNSEEN.windows)
    assert (logits.argmax(1) == UNSEEN.labels).mean() > 0.8
    nearest = ((embeddings - embeddings.mean(0)) @ UNSEEN.targets.T).argmax(1)
    assert (nearest == UNSEEN.stimuli).mean() > 0.7


def test_an_epoch_gives_the_same_alone_as_among_others(name):
    together, alone = (fitted(name).encode(w) for w in (UNSEEN.windows, UNSEEN.windows[7:8]))
    for of_all, of_one in zip(together, alone, strict=True):
        np.testing.assert_allclose(of_all[7:8], of_one, rtol=1e-3, atol=1e-4)


def test_its_weights_alone_restore_it(name):
    tensors = safetensors.numpy.load(safetensors.numpy.save(fitted(name).tensors()))
    card = SimpleNamespace(
        encoder=name, input=SEEN.spec, labels="abc", embedding_size=16, recipe=RECIPE
    )
    restored = encoder_class(name).restore(card, tensors)
    assert not tensors
    outputs = (each.encode(UNSEEN.windows) for each in (restored, fitted(name)))
    for after, before in zip(*outputs, strict=True):
        np.testing.assert_allclose(after, before, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("channels", "seconds"), [(("left",), 0.3), (tuple("abcdefghi"), 1.1)])
def test_it_takes_any_montage_and_window_and_a_seed_fixes_it(name, channels, seconds):
    if name == "deepnet" and len(channels) == 1:
        with pytest.raises(InputError, match="two channels"):
            fit(name, easy_trials(24, channels, seconds))
        channels = "left", "right"
    trials = easy_trials(24, channels, seconds)
    first, second = (fit(name, trials, epochs=1).encode(trials.windows) for _ in range(2))
    assert (first.logits.shape, first.embeddings.shape) == ((24, 3), (24, 16))
    assert np.isfinite(first.logits).all()
    np.testing.assert_array_equal(first.logits, second.logits)


def test_a_baseline_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "braindecode", None)
    with pytest.raises(UnavailableError, match=r"\.\[eval\]"):
        fit("eegnet", SEEN)


def test_the_command_line_offers_every_encoder():
    assert train.ENCODERS == ENCODERS
