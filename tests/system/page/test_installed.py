"""The page of a server that asks for keys, run from a wheel that was built without Node."""

import pytest
from playwright.sync_api import expect

from tests.page.wheels import build
from tests.system.page.visitor import visiting
from tests.system.server import serve

pytestmark = pytest.mark.slow

KEY = "a-key-for-these-tests"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(build(folder, npm=False)))
        with serve(folder, api_keys={"ada": KEY}) as server:
            yield server


@pytest.fixture
def visitor(browser, server):
    with visiting(browser, server.url, may_be_refused=True) as visitor:  # it comes without a key
        yield visitor


def test_with_the_right_key_the_example_plays_as_a_turntable(visitor, page):
    field = page.get_by_label("API key")
    expect(field).to_be_focused()
    expect(page.locator("#server-problem")).to_be_empty()
    assert not visitor.accessibility_faults()
    field.fill("not-the-key-of-this-server")
    visitor.press("Use key")
    expect(page.locator("#server-problem")).to_contain_text("key")
    field.fill(f" {KEY} ")
    visitor.press("Use key")
    expect(field).to_be_hidden()

    visitor.may_be_refused = False
    visitor.submit("Try a simulated example")
    expect(page.locator("#no-viewer")).to_contain_text("without npm")
    page.reload()
    expect(page.locator("#turntable")).not_to_have_js_property("currentTime", 0)
    assert not [url for url in visitor.requests if KEY in url]

    visitor.may_be_refused = True
    visitor.press("Forget API key")
    expect(field).to_be_visible()
    expect(page.locator("#history")).to_be_hidden()


def test_the_reference_says_why_it_has_no_swagger_ui(browser, server):
    with visiting(browser, f"{server.url}/docs") as visitor:
        expect(visitor.page.get_by_role("main")).to_contain_text("npm")
        with visitor.page.expect_response("**/openapi.json") as description:
            visitor.page.get_by_role("link").click()
        assert "/reconstruct" in description.value.json()["paths"]
