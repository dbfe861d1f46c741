import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.browser import chromium, node_modules


@pytest.fixture(scope="session")
def splat_transform():
    """Converts one file into another with PlayCanvas's tool."""
    program = node_modules() / ".bin" / "splat-transform"

    def convert(source, target):
        command = [program, "-g", "cpu", source, target]
        subprocess.run(command, check=True, capture_output=True, timeout=120)
        return target

    return convert


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder that the browser's page is served from."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "node_modules").symlink_to(node_modules())
    shutil.copy(Path(__file__).with_name("spark.html"), folder / "index.html")
    return folder


@pytest.fixture(scope="module")
def page(site):
    """Headless Chromium on spark.html, able to reach nothing but loopback."""
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium() as browser:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/", timeout=120_000)
        yield page
        server.shutdown()
