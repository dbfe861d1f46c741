import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind2matter.errors import InputError
from mind2matter.settings import Settings
from mind2matter.words.wordnet import load_wordnet
from mind2matter_splatter.library import Library
from mind2matter_splatter.library.own import Intake, add_file, object_name, remove_object


@pytest.fixture(scope="module")
def with_wordnet(wordnet_settings):
    return Library(wordnet_settings)


@pytest.fixture(params=["pip_alone", "with_wordnet"])
def library(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("A House.", "house"),
        ("face", "face"),
        ("two fluffy cats", "cat"),
        ("butterflies", "butterfly"),
        ("a dog with a blue collar", "dog"),
        ("dog bowl", "bowl"),
        ("mountain bike", "bicycle"),
        ("slice of pizza", "pizza"),
        ("cup of tea", "mug"),
        ("glasses", "glasses"),
        ("hot dog", "hot dog"),
        ("tea pot", "teapot"),
        ("orange", "orange"),
        ("orange, striped cat", "cat"),
        ("pizza, pizza pie", "pizza"),
    ],
)
def test_the_head_noun_decides(library, prompt, name):
    assert library.find(prompt)[0].source.name == name


@pytest.mark.parametrize(
    "prompt",
    ["guinea pig", "red panda", "baseball bat", "table leg", "dragon fruit", "idea", "thing", ""],
)
def test_a_near_miss_fails_and_says_how_to_add_the_object(library, prompt):
    with pytest.raises(InputError, match="mind2matter library add") as failure:
        library.find(prompt)
    assert failure.value.code == "no_exemplar"


@pytest.mark.parametrize(
    ("prompt", "name"),
    [("trout", "fish"), ("beagle", "dog"), ("keg", "barrel"), ("pail", "bucket"), ("elm", "tree")],
)
def test_wordnet_climbs_to_a_broader_word(pip_alone, with_wordnet, prompt, name):
    assert with_wordnet.find(prompt)[0].source.name == name
    with pytest.raises(InputError):
        pip_alone.find(prompt)


@pytest.mark.parametrize("prompt", ["cardigan", "plum", "blade", "mountain lion", "chisel"])
def test_the_climb_follows_no_rare_sense_and_ends_at_no_vague_word(with_wordnet, prompt):
    with pytest.raises(InputError):
        with_wordnet.find(prompt)


def test_wordnet_tells_objects_from_ideas_and_lists_broader_words(wordnet_settings):
    wordnet = load_wordnet(wordnet_settings)
    assert wordnet.is_object("fire engines") and not wordnet.is_object("idea")
    broader = wordnet.broader("poodles")
    assert broader.index("poodle") < broader.index("dog") < broader.index("animal")


def test_every_noun_of_the_catalogue_finds_something(library):
    nouns = {noun.partition(" <")[0] for asset in library.assets() for noun in asset.nouns}
    assert all(library.find(noun) for noun in nouns)


@given(st.text(max_size=60))
def test_any_text_gives_credited_exemplars_or_a_clear_error(with_wordnet, text):
    with contextlib.suppress(InputError):
        assert all(exemplar.source.licence for exemplar in with_wordnet.find(text))


def test_own_objects_come_first_as_soon_as_they_are_added(tmp_path, save_box):
    library = Library(Settings(library_dir=tmp_path))
    assert library.find("chair")[0].source.pack == "openmoji"
    for name in ("OfficeChair_02.glb", "red_chair.glb", "teddy-bear.glb"):
        add_file(tmp_path, save_box(name), Intake(author="Ada", licence="CC0"))

    assert {each.source.name for each in library.find("chairs")} == {"office chair", "red chair"}
    assert library.find("big office chair")[0].source.author == "Ada"
    red = library.find("a small red chair")[0]
    assert (red.source.name, red.colour) == ("red chair", None)
    assert red.load().extent == pytest.approx([0.25, 0.5, 1])
    assert library.find("bear")[0].source.pack == "openmoji"

    remove_object(tmp_path, "Red Chair")
    assert [each.source.name for each in library.find("chair")] == ["office chair"]


def test_a_damaged_stored_object_is_named_and_the_rest_load(tmp_path, save_box, caplog):
    add_file(tmp_path, save_box("anvil.glb"), Intake())
    (tmp_path / "own" / "torn.safetensors").write_text("torn")
    assert Library(Settings(library_dir=tmp_path)).find("anvil")
    assert "torn.safetensors" in caplog.text


@pytest.mark.parametrize(
    ("path", "name"),
    [("HighChair_low_poly_v2.glb", "high chair"), ("Anvil/source/scene.gltf", "anvil")],
)
def test_an_object_is_named_after_its_file_or_else_its_folder(tmp_path, path, name):
    assert object_name(tmp_path / path) == name
