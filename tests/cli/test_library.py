import pytest
import trimesh
from PIL import Image

from mind2matter_cli.main import main


@pytest.fixture(autouse=True)
def library_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("MIND2MATTER_LIBRARY_DIR", str(tmp_path / "library"))


@pytest.fixture
def folder(tmp_path):
    """As people have them: nested, with textures, macOS's hidden copies and one broken mesh."""
    folder = tmp_path / "my models"
    (folder / "Garden Gnome").mkdir(parents=True)
    trimesh.creation.box().export(folder / "anvil.GLB", "glb")
    trimesh.creation.cone(1, 2).export(folder / "Garden Gnome" / "model.stl")
    (folder / "._anvil.GLB").write_text("resource fork")
    (folder / "cracked.glb").write_bytes((folder / "anvil.GLB").read_bytes()[:300])
    (folder / "old.mtl").write_text("newmtl old\nmap_Kd bark.png\n")
    for name in ("bark.png", "ark.png"):
        Image.new("RGB", (40, 30), "brown").convert("RGBA").rotate(30).save(folder / name)
    return folder


def test_a_broken_mesh_is_named_and_the_rest_are_added_once(folder, capsys):
    for _ in range(2):
        main(["library", "add", str(folder), "--author", "Ada", "--licence", "CC0"])
        [complaint] = capsys.readouterr().err.splitlines()
        assert "cracked.glb" in complaint
    main(["library", "list", "own"])
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[:-1]]
    assert rows == [f"{name} own CC0 Ada" for name in ("anvil", "ark", "garden gnome")]


def test_find_draws_a_sheet_and_fails_for_what_is_missing(tmp_path, capsys):
    with pytest.raises(SystemExit, match=r"no exemplar of 'anvil'.*library add"):
        main(["library", "find", "red table", "anvil", "--sheet", str(tmp_path / "sheet.png")])
    assert "basics" in capsys.readouterr().out
    with Image.open(tmp_path / "sheet.png") as sheet:
        assert any(red > 2 * green + 50 for _, (red, green, _) in sheet.getcolors(2**16))


def test_adding_all_packs_says_which_managers_are_missing(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    main(["library", "add", "all"])
    assert "furniture needs apt-get" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="needs npm"):
        main(["library", "add", "fluent-emoji"])


def test_an_empty_folder_or_an_unknown_pack_fails_and_says_what_would_work(tmp_path):
    with pytest.raises(SystemExit, match=r"no usable mesh or image \(\.glb"):
        main(["library", "add", str(tmp_path)])
    with pytest.raises(SystemExit, match=r"'furnitur'.*furniture, fluent-emoji"):
        main(["library", "add", "furnitur"])
