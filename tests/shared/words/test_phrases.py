import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.words.colours import COLOURS, named_colour
from mind2matter.words.phrases import noun_phrase, singular

PAIRS = (
    "cat/cats bus/buses glass/glasses knife/knives leaf/leaves horse/horses cookie/cookies "
    "butterfly/butterflies potato/potatoes shoe/shoes canoe/canoes glove/gloves woman/women "
    "mouse/mice cactus/cacti bench/benches vase/vases ski/skis tie/ties party/parties pasta/pastas"
)


@pytest.mark.parametrize("pair", PAIRS.split())
def test_a_plural_becomes_singular_and_a_singular_stays(pair):
    one, many = pair.split("/")
    assert singular(many) == singular(one) == one


@pytest.mark.parametrize(
    ("text", "words", "colour"),
    [
        ("Two red racing cars with blue spoilers", "racing cars", "red"),
        ("a red pair of shoes", "shoes", "red"),
        ("an orange", "orange", None),
        ("a dog with a blue collar", "dog", None),
        ("red panda", "red panda", None),
        ("the child’s piñata", "child pinata", None),
    ],
)
def test_a_phrase_gives_its_head_and_the_colour_of_that_head(text, words, colour):
    phrase = noun_phrase(text)
    assert (" ".join(phrase.words), phrase.colour) == (words, COLOURS.get(colour))


@given(st.sampled_from(sorted(COLOURS)))
def test_shades_are_lighter_and_darker_than_their_colour(name):
    dark, plain, light = (sum(named_colour(shade + name)) for shade in ("dark ", "", "light "))
    assert dark < plain < light
