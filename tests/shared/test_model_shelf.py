import shutil

import pytest

from mind2matter.errors import Mind2MatterError
from mind2matter.model_folder import CARD
from mind2matter.model_shelf import ModelShelf
from mind2matter.settings import DEMO_MODEL, Settings


def add_card(folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(DEMO_MODEL / CARD, folder)


def test_models_come_change_and_go_and_a_broken_one_costs_only_itself(tmp_path):
    shelf = ModelShelf(Settings(models_dir=tmp_path), lambda folder, card: object())
    assert shelf.current() == {}
    for name in "ada", "bo", "broken", ".half-trained":
        add_card(tmp_path / name)
    (tmp_path / "broken" / CARD).write_text("{")
    (tmp_path / "notes.txt").touch()
    before = shelf.current()
    assert set(before) == {"ada", "bo"}

    shutil.rmtree(tmp_path / "bo")
    add_card(tmp_path / "broken")
    assert set(shelf.current()) == {"ada", "broken"}
    assert shelf.current()["ada"] is before["ada"]
    add_card(tmp_path / "ada")
    assert shelf.current()["ada"] is not before["ada"]


def test_a_model_that_is_named_must_load(tmp_path):
    with pytest.raises(Mind2MatterError, match="absent"):
        ModelShelf(Settings(models=[tmp_path / "absent"]), lambda folder, card: None)
