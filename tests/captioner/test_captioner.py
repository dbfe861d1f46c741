import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from mind2matter.errors import UnavailableError
from mind2matter.language_model import load_language_model
from mind2matter.model_folder import MAPPER_WEIGHTS, read_card
from mind2matter.settings import DEMO_MODEL, Settings
from mind2matter.targets import embed_texts
from mind2matter_captioner.app import create_app
from mind2matter_captioner.captioner import Captioner
from mind2matter_captioner.mapper import BASE_MAPPER


def captioner(folder=DEMO_MODEL, **changes):
    card = read_card(DEMO_MODEL).model_copy(update=changes)
    return Captioner(folder, card, load_language_model(Settings()))


def embed(text):
    return embed_texts(Settings().text_target, [text])[0].tolist()


@pytest.fixture(scope="module")
def label_only():
    return captioner(captioned=False)


@pytest.fixture(scope="module")
def http():
    return TestClient(create_app(Settings()))


@pytest.mark.parametrize(
    ("seen", "label", "caption"),
    [
        ("A brown German shepherd on a beach.", "German shepherd", None),
        ("An orange jack-o'-lantern.", "jack-o'-lantern", None),
        ("A coffee mug.", "coffee_mug", None),
        ("A green car in the snow.", "canoe", "A green canoe in the snow."),
    ],
)
def test_details_come_from_the_embedding_and_the_object_from_the_label(
    tmp_path, seen, label, caption
):
    shutil.copy(BASE_MAPPER, tmp_path / MAPPER_WEIGHTS)
    assert captioner(tmp_path).caption(embed(seen), label) == (caption or seen)


@pytest.mark.parametrize(
    ("label", "caption"),
    [("house", "A house."), ("apple", "An apple."), ("faces", "Faces."), ("the moon", "The moon.")],
)
def test_a_label_only_model_names_no_colour_even_if_the_embedding_has_one(
    label_only, label, caption
):
    assert label_only.caption(embed(f"A red {label} in a park."), label) == caption


@settings(max_examples=6)
@given(label=st.from_regex(r"[a-zé<|>']{1,9}( [a-z1]{1,9})?", fullmatch=True), seed=st.integers(0))
def test_a_label_only_model_adds_at_most_an_article_to_any_label(label_only, label, seed):
    embedding = np.random.default_rng(seed).normal(size=label_only.card.embedding_size)
    caption = label_only.caption(embedding.tolist(), label)
    assert caption.lower() in (f"a {label}.", f"an {label}.", f"{label}.")


def test_a_label_only_model_needs_no_mapper_for_another_target():
    other = captioner(captioned=False, embedding_target="another", embedding_size=3)
    assert other.caption([1, 0, 0], "owl") == "An owl."


def test_a_broken_mapper_is_named_at_start(tmp_path):
    (tmp_path / MAPPER_WEIGHTS).write_bytes(BASE_MAPPER.read_bytes()[:1000])
    with pytest.raises(UnavailableError, match=MAPPER_WEIGHTS):
        captioner(tmp_path)


def test_the_service_answers_with_the_caption_and_its_author(http):
    request = {"model": "demo", "embedding": embed("A blue fish."), "label": "fish"}
    reply = http.post("/caption", json=request).json()
    assert reply == {"caption": "A blue fish.", "language_model": Settings().language_model}


def test_captions_asked_for_at_once_do_not_mix():
    served, texts = (
        captioner(),
        {"car": "A red car.", "fish": "A blue fish.", "tree": "A green tree."},
    )
    embeddings = [embed(text) for text in texts.values()]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(served.caption, embeddings, texts)) == list(texts.values())


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"model": "nobody"}, 404, "['demo']"),
        ({"embedding": [1.0]}, 422, "gives 384"),
        ({"embedding": [1e300] * 384}, 422, "not finite"),
        ({"label": " _ "}, 422, "no word"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(http, change, status, message):
    request = {"model": "demo", "embedding": [1.0] * 384, "label": "fish"} | change
    reply = http.post("/caption", json=request)
    assert reply.status_code == status
    assert message in reply.json()["error"]["message"]
