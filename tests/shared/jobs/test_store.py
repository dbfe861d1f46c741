import pytest

from mind2matter.errors import NotFoundError
from mind2matter.jobs.store import ResultStore


def test_files_appear_only_when_all_are_written(tmp_path):
    store = ResultStore(tmp_path)
    with store.writing("job", 1) as folder:
        (folder / "scene.ply").write_text("whole")
        with pytest.raises(NotFoundError):
            store.find("job", 1, "scene.ply")
    assert store.find("job", 1, "scene.ply").read_text() == "whole"


def test_a_failed_attempt_leaves_no_file(tmp_path):
    with pytest.raises(RuntimeError), ResultStore(tmp_path).writing("job", 1) as folder:
        (folder / "scene.ply").write_text("ha")
        raise RuntimeError
    assert not list(tmp_path.rglob("*.ply"))


def test_other_users_cannot_read_results(tmp_path):
    assert ResultStore(tmp_path).root.stat().st_mode & 0o077 == 0
