"""Headless Chromium, and the npm packages that tests run in it."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

NODE_MODULES = Path(__file__).parents[1] / "node_modules"
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
SOFTWARE_WEBGL, NO_WEBGL = "--enable-unsafe-swiftshader", "--disable-3d-apis"


def node_modules():
    if not NODE_MODULES.is_dir():
        pytest.skip("needs Node, and `npm ci`")
    return NODE_MODULES


@contextmanager
def chromium(graphics=SOFTWARE_WEBGL):
    """Keep it for one module at most: while it is open, `asyncio.run` fails in this thread."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs `chromium` on the PATH")
    with playwright.sync_playwright() as run:
        yield run.chromium.launch(executable_path=program, args=[graphics, LOOPBACK_ONLY])
