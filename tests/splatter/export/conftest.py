import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

VIEWERS = Path(__file__).parent / "viewers"


@pytest.fixture(scope="session")
def node_modules():
    if not (VIEWERS / "node_modules").is_dir():
        pytest.skip(f"needs Node, and `npm install --ignore-scripts --prefix {VIEWERS}`")
    return VIEWERS / "node_modules"


@pytest.fixture(scope="session")
def splat_transform(node_modules):
    """Converts one file into another with PlayCanvas's tool."""
    if not shutil.which("node"):
        pytest.skip("needs Node")

    def convert(source, target):
        command = [node_modules / ".bin" / "splat-transform", "-g", "cpu", source, target]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return target

    return convert


@pytest.fixture(scope="module")
def site(tmp_path_factory, node_modules):
    """A folder that the browser's page is served from."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "node_modules").symlink_to(node_modules)
    shutil.copy(VIEWERS / "spark.html", folder / "index.html")
    return folder


@pytest.fixture(scope="module")
def page(site):
    """Headless Chromium on spark.html, able to reach nothing but loopback."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs `chromium` on the PATH")
    flags = [
        "--enable-unsafe-swiftshader",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        playwright.sync_playwright() as run,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = run.chromium.launch(executable_path=chromium, args=flags).new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/", timeout=120_000)
        yield page
        server.shutdown()
