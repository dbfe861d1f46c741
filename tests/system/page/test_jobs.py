"""A job on the page, from its submission to its deletion."""

import pytest
from playwright.sync_api import expect

from tests.cluster import Cluster, submit
from tests.system.page.visitor import visiting


def test_by_keyboard_alone_the_example_plays_as_a_turntable_and_downloads(visitor, page, http):
    expect(page.locator("#example")).to_be_visible()
    assert not visitor.accessibility_faults()
    visitor.tab_to("#quality")
    page.keyboard.press("ArrowUp")
    visitor.tab_to("#example")
    page.keyboard.press("Enter")

    expect(page.locator("#no-viewer")).to_contain_text("no WebGL")
    expect(page.locator("#turntable")).not_to_have_js_property("currentTime", 0)
    expect(page.locator("#turntable")).to_have_js_property("paused", False)
    expect(page.locator("#badges")).to_contain_text("Simulated EEG")
    job = http.get(f"/jobs/{visitor.job_id}").json()
    assert job["provenance"]["quality"] == "draft"
    expect(page.get_by_label("Caption", exact=True)).to_have_value(job["caption"])
    for source in job["provenance"]["sources"]:
        expect(page.locator("#credits")).to_contain_text(
            f"{source['author']} ({source['licence']})"
        )

    visitor.tab_to("#downloads a")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "scene.ply"
    assert download.value.path().read_bytes() == http.get(job["files"]["ply"]).content

    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 600})
    page.get_by_text("Edit the boxes").click()
    assert not visitor.accessibility_faults()
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_job_outlives_lost_streams_and_a_reload_and_can_be_canceled_and_deleted(
    visitor, page, http
):
    visitor.may_be_refused = True
    page.route("**/events*", lambda route: route.fulfill(status=502), times=1)
    page.route("**/events*", lambda route: route.abort(), times=1)  # the last route comes first
    with page.expect_response(lambda reply: "/events" in reply.url and reply.ok):
        job = visitor.build("A cat, a dog, a cow and a horse.", "fine")
        expect(page.locator("#stage-name")).to_have_text("Reconnecting…")
    expect(page.locator("#still")).to_be_visible()
    page.reload()
    visitor.press("Cancel")
    expect(page.locator("#stage-text")).to_contain_text("Canceled")
    assert http.get(f"/jobs/{job['id']}").json()["status"] == "canceled"

    expect(page.locator(f"a[href='#{job['id']}']")).to_contain_text("Canceled")
    page.once("dialog", lambda question: question.accept())
    visitor.press("Delete")
    expect(page.locator(f"a[href='#{job['id']}']")).to_have_count(0)
    assert http.get(f"/jobs/{job['id']}").status_code == 404


def test_older_jobs_are_listed_on_request_and_open_from_the_list(browser, server, http):
    captions = [f"{count} balloons." for count in range(1, 15)]
    for caption in captions:
        job = http.post("/generate", json={"caption": caption, "quality": "fine"}).json()
        http.post(f"/jobs/{job['id']}/cancel").raise_for_status()
    with visiting(browser, server.url) as visitor:
        page = visitor.page
        visitor.press("Show older")
        page.get_by_text(captions[0], exact=True).click()
        expect(page.get_by_label("Caption", exact=True)).to_have_value(captions[0])
        assert page.locator("#jobs strong").all_inner_texts()[:14] == captions[::-1]
        page.go_back()
        expect(page.get_by_label("Caption", exact=True)).to_be_empty()


def test_a_failed_job_shows_its_reason_and_keeps_the_caption(visitor, page, http):
    job = visitor.build("A zxqvw.")
    expect(page.locator("#stage-text")).to_contain_text("Failed")
    reason = http.get(f"/jobs/{job['id']}").json()["error"]["message"]
    expect(page.locator("#scene-problem")).to_have_text(reason)
    expect(page.get_by_label("Caption", exact=True)).to_have_value("A zxqvw.")


@pytest.mark.slow
def test_progress_resumes_after_the_gateway_is_killed(browser, tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.start_gateway()
        cluster.start_scripted_worker()
        job_id = submit(cluster.http, f"until {tmp_path / 'never'}")
        with visiting(browser, f"{cluster.url}/#{job_id}", may_be_refused=True) as visitor:
            page, bar = visitor.page, visitor.page.locator("#progress")
            expect(page.locator("#server-problem")).to_contain_text("encoder")  # none was started
            expect(page.locator("#stage-name")).to_have_text("Working")
            cluster.kill("gateway")
            expect(page.locator("#stage-name")).to_have_text("Reconnecting…")
            before = bar.evaluate("bar => bar.value")
            cluster.restart("gateway")
            expect(page.locator("#stage-name")).to_have_text("Working")
            assert bar.evaluate("bar => bar.value") > before


@pytest.mark.slow
def test_the_view_route_shows_its_reference_and_is_not_called_retrieved(visitor, page):
    page.get_by_label("Route").select_option("view")
    visitor.submit("Try a simulated example")
    expect(page.locator("#reference img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#downloads")).to_contain_text("Decoded view")
    expect(page.locator("#badges")).not_to_contain_text("Retrieved")
    expect(page.locator("#box-editor")).to_be_hidden()
    assert not visitor.accessibility_faults()


@pytest.mark.slow
def test_the_reference_runs_a_call_with_nothing_from_another_origin(browser, server):
    with visiting(browser, f"{server.url}/docs") as visitor:
        visitor.page.get_by_text("/healthz").click()
        visitor.press("Try it out")
        visitor.press("Execute")
        expect(visitor.page.locator(".live-responses-table")).to_contain_text('"ok"')
