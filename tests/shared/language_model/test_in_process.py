import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM

from mind2matter.errors import InputError, Mind2MatterError
from mind2matter.language_model import SoftPrompt
from mind2matter.language_model.in_process import InProcessModel
from tests.shared.language_model.tiny_models import PIECES, save_gemma, save_gpt2, save_mistral

PREFIX = (1, 3, 20, 21)
MOST = 24


@pytest.fixture(scope="module", params=[save_mistral, save_gpt2, save_gemma])
def folder(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def model(folder):
    model = InProcessModel(folder)
    model.vocabulary.line_ends |= set(range(10, 18))  # so that random weights often end a line
    return model


@pytest.fixture(scope="module")
def plain(folder):
    return AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


def soft_prompt(seed):
    return SoftPrompt(PREFIX, torch.randn(5, 32, generator=torch.Generator().manual_seed(seed)))


def test_a_token_is_embedded_as_the_model_itself_does_it(model, plain):
    expected = plain.get_input_embeddings()(torch.tensor(PREFIX))
    torch.testing.assert_close(model.vocabulary.embed(PREFIX), expected)


edits = st.lists(
    st.tuples(st.integers(0, MOST), st.integers(0, 2), st.integers(5, len(PIECES) - 1))
)


@settings(max_examples=20)
@given(seed=st.integers(0, 1000), edits=edits)
def test_whatever_the_guess_the_text_is_that_of_generate(model, plain, seed, edits):
    prompt, ends = soft_prompt(seed), sorted(model.vocabulary.line_ends)
    whole = torch.cat([model.vocabulary.embed(PREFIX), prompt.embeddings])[None]
    options = {"max_new_tokens": MOST, "eos_token_id": ends, "pad_token_id": 0}
    expected = plain.generate(inputs_embeds=whole, **options)[0].tolist()
    guess = list(expected)
    for place, removed, token in edits:
        guess[place : place + removed] = [token]
    if expected[-1] in ends:
        assert model.write(prompt, MOST, guess) == model.vocabulary.decode(expected[:-1])
    else:
        with pytest.raises(Mind2MatterError, match="cut off"):
            model.write(prompt, MOST, guess)


@given(seed=st.integers(0, 1000), options=st.lists(st.text("abA .", min_size=1), min_size=1))
def test_a_choice_is_always_one_of_the_options(model, seed, options):
    assert model.choose(soft_prompt(seed), options) in options


def test_the_choice_follows_the_prompt(model):
    assert len({model.choose(soft_prompt(seed), list("abcdef")) for seed in range(20)}) > 1


def test_a_tokens_embedding_is_nearest_to_itself_where_the_output_layer_shares_them(model, plain):
    tokens = [7, 30, 55]
    expected = tokens if plain.config.tie_word_embeddings else []
    assert model.nearest_tokens(model.vocabulary.embed(tokens)) == expected


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e5])
def test_a_prompt_must_be_finite_even_in_half_precision(value):
    with pytest.raises(InputError, match="not finite"):
        SoftPrompt(PREFIX, torch.full((1, 32), value))
