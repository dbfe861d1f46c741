import io

import pytest

from mind2matter.errors import NotFoundError, UnavailableError
from mind2matter.jobs.store import FolderStore


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    store = FolderStore(tmp_path)

    class Watching(io.BytesIO):
        def read(self, size):
            with pytest.raises(NotFoundError):
                store.read("job/1/scene.ply")
            return super().read(2)

    store.put("job/1/scene.ply", Watching(b"whole"))
    assert store.read("job/1/scene.ply") == b"whole"


def test_a_write_that_fails_leaves_no_file(tmp_path):
    class Failing(io.BytesIO):
        def read(self, size):
            raise OSError(5, "Input/output error")

    with pytest.raises(UnavailableError, match="Input/output error"):
        FolderStore(tmp_path).put("job/1/scene.ply", Failing())
    assert not list(tmp_path.rglob("scene*"))


def test_other_users_cannot_read_results(tmp_path):
    assert FolderStore(tmp_path).root.stat().st_mode & 0o077 == 0
