"""Most tests run without WebGL, which is slow in software; test_viewer.py has its own browser."""

import pytest

from tests.browser import NO_WEBGL, chromium
from tests.system.page.visitor import visiting


@pytest.fixture(scope="module")
def browser():
    with chromium(NO_WEBGL) as browser:
        yield browser


@pytest.fixture
def visitor(browser, server):
    with visiting(browser, server.url) as visitor:
        yield visitor


@pytest.fixture
def page(visitor):
    return visitor.page
