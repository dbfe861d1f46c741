import json
import shutil

import pytest

from hatch_build import FILES, VENDOR
from mind2matter_gateway.page import FOLDER, IMPORT_MAP
from tests.page.wheels import build

PAGE = "mind2matter_gateway/page"
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_without_npm_the_wheel_holds_all_of_our_own_page(tmp_path):
    ours = {name for name in files_in(FOLDER) if not name.startswith("vendor/")}
    assert files_in(build(tmp_path, npm=False) / PAGE) == ours


def test_each_script_is_shipped_with_its_licence_and_each_import_is_shipped():
    for package in json.loads((FOLDER.parents[3] / "package.json").read_text())["dependencies"]:
        assert f"{package}/LICENSE" in FILES
    for url in json.loads(IMPORT_MAP)["imports"].values():
        assert any(f"/page/vendor/{name}".startswith(url) for name in FILES)


@pytest.mark.slow
@needs_npm
def test_with_npm_the_wheel_holds_the_scripts_that_git_ignores(tmp_path):
    assert files_in(build(tmp_path, npm=True) / PAGE / "vendor") == set(FILES)


@pytest.mark.slow
@needs_npm
def test_an_editable_install_gets_the_scripts_in_its_source_tree(tmp_path):
    installed = build(tmp_path, npm=True, kind="editable")
    assert files_in(tmp_path / "source" / VENDOR) == set(FILES)
    assert not (installed / "mind2matter_gateway").exists()  # it would shadow the source
