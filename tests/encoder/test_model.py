"""A model folder loads whole and as it was saved, or not at all."""

import json
from hashlib import sha256

import numpy as np
import pytest
import safetensors.numpy

from mind2matter.errors import UnavailableError
from mind2matter.model_folder import CARD, ENCODER_WEIGHTS
from mind2matter_encoder.model import Model
from tests.encoder.studies import fit, simulated_study


@pytest.fixture
def folder(captioned_model, tmp_path):
    captioned_model.save(tmp_path)
    return tmp_path


def edit_card(folder, **fields):
    (folder / CARD).write_text(json.dumps(json.loads((folder / CARD).read_text()) | fields))


def refusal(folder):
    with pytest.raises(UnavailableError, match=f"Cannot load the model in {folder}") as caught:
        Model.load(folder)
    return caught.value.message


def test_a_loaded_model_decodes_as_the_one_saved(captioned_model, folder):
    assert {path.name for path in folder.iterdir()} == {CARD, ENCODER_WEIGHTS}
    windows = simulated_study().windows[:3]
    before, after = captioned_model.decode(windows), Model.load(folder).decode(windows)
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-4)
    np.testing.assert_allclose(after.embedding, before.embedding, atol=1e-4)


def test_the_card_holds_the_preprocessing_and_seed_that_give_the_same_bytes_again(tmp_path):
    def weights(name, seed):
        (tmp_path / name).mkdir()
        fit(simulated_study(), "mlp", seed=seed, epochs=3)[0].save(tmp_path / name)
        return (tmp_path / name / ENCODER_WEIGHTS).read_bytes()

    first, card = weights("first", 7), Model.load(tmp_path / "first").card
    assert card.input == simulated_study().spec
    assert weights("again", card.recipe.seed) == first != weights("other", 8)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format_version": 2}, "format_version is 2"),
        ({"encoder": "oracle"}, "'oracle' is none of"),
        ({"encoder": "linear"}, "lacks the tensor"),
        ({"labels": ["car", "chair"]}, "give 3 labels"),
        ({"embedding_size": 17}, "embeddings of size 16"),
        ({"input": {"channels": ["O1"]}}, "do not fit its card"),
        ({"sfreq": 256}, "wrong at 'sfreq'"),
        ({"scores": None}, "wrong at 'scores'"),
    ],
)
def test_a_card_that_does_not_describe_its_weights_is_refused(folder, fields, cause):
    edit_card(folder, **fields)
    assert cause in refusal(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.pop("encoder.biases"), "lacks the tensor 'encoder.biases'"),
        (lambda t: t.pop("detector.threshold"), "lacks the tensor 'detector.threshold'"),
        (lambda t: t.update(spare=np.zeros(1)), "nothing uses the tensor 'spare'"),
        (lambda t: t.update({"encoder.biases": np.full(3, np.nan)}), "NaN"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_missing_unused_or_nan_weights_are_refused(folder, change, cause):
    tensors = safetensors.numpy.load_file(folder / ENCODER_WEIGHTS)
    change(tensors)
    (folder / ENCODER_WEIGHTS).write_bytes(weights := safetensors.numpy.save(tensors))
    edit_card(folder, encoder_sha256=sha256(weights).hexdigest())
    assert cause in refusal(folder)


@pytest.mark.parametrize(("name", "cause"), [(CARD, "not JSON"), (ENCODER_WEIGHTS, "damaged")])
def test_a_truncated_or_missing_file_is_refused(folder, name, cause):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    assert cause in refusal(folder)
    (folder / name).unlink()
    assert f"it has no {name}" in refusal(folder)
