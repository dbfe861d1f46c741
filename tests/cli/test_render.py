import av
import numpy as np
import pytest
from PIL import Image

from mind2matter_cli.main import main
from mind2matter_splatter.export.ply import write_ply
from tests.splatter.export import samples


def test_render_writes_a_turntable_and_a_preview_named_after_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_ply(samples.snowman(), tmp_path / "snowman.ply")
    main(["render", "snowman.ply", "--size", "128", "--frames", "3"])
    folder = tmp_path / "snowman-turntable"
    samples.assert_is_snowman_from_the_front(np.asarray(Image.open(folder / "preview.png")))
    with av.open(folder / "turntable.mp4") as container:
        assert container.streams.video[0].frames == 3


@pytest.mark.parametrize(("name", "cause"), [("notes.ply", "'ply'"), ("absent.ply", "No such")])
def test_render_names_a_file_that_it_cannot_read(tmp_path, name, cause):
    (tmp_path / "notes.ply").write_text("notes")
    with pytest.raises(SystemExit, match=cause) as stop:
        main(["render", str(tmp_path / name), "--out", str(tmp_path / "out")])
    assert name in stop.value.code
    assert not (tmp_path / "out").exists()
