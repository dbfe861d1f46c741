import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mind2matter.errors import InputError
from mind2matter.schemas.layout import MAX_CAPTION
from mind2matter_layout.grammar import lexicon
from mind2matter_layout.grammar.parser import parse_caption
from mind2matter_layout.grammar.word_classes import CLOSED
from mind2matter_layout.sizes import SIZES, typical

VOCABULARY = [*sorted(CLOSED), *lexicon.PREPOSITIONS, "stands", "sitting", "ridden", "flies", "red"]
VOCABULARY += ["a", "the", ",", "and", "cat", "tables", "bowl", "one", "other", "park", "top"] * 20


def prompts(caption):
    return [thing.prompt for thing in parse_caption(caption).things]


@pytest.mark.parametrize(
    "label",
    ["house", "park", "jack-o'-lantern", "chest of drawers", "folding chair", "stimulus 3", "猫"],
)
def test_any_label_is_one_object(label):
    assert prompts(f"A {label}.") == [label]


@pytest.mark.parametrize(
    ("caption", "ground", "setting"),
    [
        ("A dog on the green grass in a park.", "green grass", "on the green grass in a park"),
        ("A ball on a wooden floor.", "wooden floor", "on a wooden floor"),
        ("A tent beside a river at night.", None, "beside a river at night"),
        ("A house with trees in the background.", None, "with trees"),
    ],
)
def test_a_surface_is_the_ground_and_a_setting_is_no_object(caption, ground, setting):
    described = parse_caption(caption)
    assert (len(described.things), described.ground, described.setting) == (1, ground, setting)


@pytest.mark.parametrize(
    ("caption", "floats"),
    [
        ("A bird flying.", True),
        ("A plane in the sky.", True),
        ("A gull over the sea.", True),
        ("A duck floating on a pond.", False),
        ("A bridge over a river.", False),
        ("A balloon.", False),
    ],
)
def test_an_object_floats_only_if_the_caption_says_so(caption, floats):
    assert parse_caption(caption).things[0].floats == floats


@settings(max_examples=150)
@given(
    st.sampled_from([" ".join(words) for words in SIZES]),
    st.sampled_from(
        [
            "A {} on a pedestal.",
            "A {} sits next to a pedestal.",
            "The {} is to the left of the pedestal.",
            "Behind the pedestal is a {}.",
            "A pedestal with a {} next to it.",
        ]
    ),
)
def test_a_listed_noun_is_found_wherever_it_stands(noun, sentence):
    described = parse_caption(sentence.format(noun))
    assert {thing.size for thing in described.things} == {
        typical(noun).size,
        typical("pedestal").size,
    }
    assert described.statements


@settings(max_examples=300)
@given(st.lists(st.sampled_from(VOCABULARY), max_size=25).map(" ".join) | st.text(max_size=60))
def test_any_text_gives_objects_or_a_clear_error(caption):
    try:
        described = parse_caption(caption)
    except InputError as error:
        assert error.message.startswith("caption: ")
    else:
        assert all(any(map(str.isalnum, thing.prompt)) for thing in described.things)


@pytest.mark.parametrize("piece", ["a cat on ", "red ", "a cup of ", "9", "a-", "the cat, "])
def test_the_longest_captions_are_read_or_refused(piece):
    try:
        assert parse_caption((piece * MAX_CAPTION)[:MAX_CAPTION]).things
    except InputError as error:
        assert len(error.message) < 200
