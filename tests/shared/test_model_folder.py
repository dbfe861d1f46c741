import shutil

import pytest

from mind2matter.errors import InputError, UnavailableError
from mind2matter.model_folder import (
    CARD,
    ENCODER_WEIGHTS,
    MAPPER_WEIGHTS,
    check_parts,
    new_model_folder,
    read_card,
    served_models,
)
from mind2matter.settings import DEMO_MODEL, Settings


def write(folder, text, overwrite=False, names=(CARD, ENCODER_WEIGHTS)):
    with new_model_folder(folder, overwrite) as draft:
        for name in names:
            (draft / name).write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_training_leaves_the_old_model_and_no_draft(tmp_path):
    write(tmp_path / "ann", "old")
    with pytest.raises(KeyboardInterrupt), new_model_folder(tmp_path / "ann", True) as draft:
        (draft / CARD).write_text("new")
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["ann"]
    assert set(contents(tmp_path / "ann").values()) == {"old"}


def test_overwriting_drops_all_of_the_old_model_and_none_of_the_users_files(tmp_path):
    write(tmp_path, "old", names=[CARD, ENCODER_WEIGHTS, MAPPER_WEIGHTS, "notes.txt"])
    (tmp_path / "view").mkdir()
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path, "new")
    write(tmp_path, "new", overwrite=True)
    assert contents(tmp_path) == {CARD: "new", ENCODER_WEIGHTS: "new", "notes.txt": "old"}


def test_a_folder_of_other_files_is_never_written_to(tmp_path):
    (tmp_path / "run1.edf").touch()
    with pytest.raises(InputError, match="not a model"):
        write(tmp_path, "new", overwrite=True)


@pytest.mark.parametrize("setting", ["text_target", "language_model"])
def test_a_model_for_other_parts_is_refused_with_the_setting_to_change(setting):
    with pytest.raises(UnavailableError, match=f"Set MIND2MATTER_{setting.upper()}="):
        served_models(Settings(**{setting: "someone/else"}))


def test_a_part_in_a_folder_matches_by_any_path_to_it(tmp_path, monkeypatch):
    (tmp_path / "lm").mkdir()
    card = read_card(DEMO_MODEL).model_copy(update={"language_model": str(tmp_path / "lm")})
    with pytest.raises(UnavailableError):
        check_parts(DEMO_MODEL, card, Settings(language_model="lm/"))
    monkeypatch.chdir(tmp_path)
    check_parts(DEMO_MODEL, card, Settings(language_model="lm/"))


def test_two_models_of_one_name_are_refused(tmp_path):
    (tmp_path / "demo").mkdir()
    shutil.copy(DEMO_MODEL / CARD, tmp_path / "demo")
    with pytest.raises(UnavailableError, match="also named 'demo'"):
        served_models(Settings(models=[DEMO_MODEL, tmp_path / "demo"]))
