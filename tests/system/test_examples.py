"""The programs in examples/, as they stand."""

import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mind2matter.client.links import DEFAULT_URL
from mind2matter_splatter.export.elements import read_elements
from tests.browser import chromium, node_modules
from tests.processes import environment, eventually

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("program", "example", "ply"),
    [("sh", "reconstruct.sh", "scene.ply"), (sys.executable, "reconstruct.py", "out/scene.ply")],
    ids=["curl", "python"],
)
def test_a_script_saves_the_scene_and_calls_it_simulated(server, tmp_path, program, example, ply):
    if program == "sh" and not (shutil.which("curl") and shutil.which("jq")):
        pytest.skip("needs curl and jq")
    variables = environment(tmp_path, url=server.url) | {"no_proxy": "127.0.0.1"}
    printed = subprocess.check_output(
        [program, EXAMPLES / example], cwd=tmp_path, env=variables, text=True, timeout=600
    )
    assert "simulated" in printed
    assert len(read_elements(tmp_path / ply)["vertex"]) > 1000


def test_the_three_js_page_shows_the_splats_from_another_origin(server, other_site, tmp_path):
    source = (EXAMPLES / "three.html").read_text("utf-8").replace(DEFAULT_URL, server.url)
    (other_site.folder / "three.html").write_text(source, "utf-8")
    (other_site.folder / "node_modules").symlink_to(node_modules())
    with chromium() as browser:
        page, errors = browser.new_page(), []
        page.set_default_timeout(600_000)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"{other_site.url}/three.html")
        status = page.get_by_text("Simulated").or_(page.get_by_text("Failed")).inner_text()
        assert "Failed" not in status

        def painted():
            picture = Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB")
            picture.save(tmp_path / "three.png")
            return 0.03 < (np.array(picture).min(-1) < 200).mean() < 0.7

        eventually(painted)
    assert not errors
