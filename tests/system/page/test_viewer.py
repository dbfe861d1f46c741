"""The page with WebGL: from a real recording to splats in the canvas, and on to other scenes."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from tests.browser import chromium
from tests.processes import eventually
from tests.system.page.visitor import visiting

STAGE = 0xB8, 0xC4, 0xD6


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visitor(browser, server):
    with visiting(browser, server.url, width=390) as visitor:  # a small canvas is quicker
        yield visitor


def picture(page):
    """What the user sees in the canvas, without the badges that lie over it."""
    page.locator("#canvas").scroll_into_view_if_needed()
    png = page.screenshot(clip=page.locator("#canvas").bounding_box())
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)[36:-12, 12:-12]


def covered(image):
    return np.abs(image - STAGE).max(-1) > 24


def changed(page, before=STAGE, share=0.02):
    """The picture, once it differs from `before` in that share of its pixels."""

    def probe():
        now = picture(page)
        return (np.abs(now - before).max(-1) > 24).mean() > share and [now]

    return eventually(probe)[0]


def dark_marks(image):
    """The row and column of each dark mark that has skin all round it, from left to right."""
    skin = (image[..., 0] > 125) & (image[..., 0] > image[..., 2] + 30)
    marks, count = ndimage.label(ndimage.binary_fill_holes(skin) & ~skin)
    large = [mark for mark in range(1, count + 1) if (marks == mark).sum() > 15]
    return sorted(ndimage.center_of_mass(marks > 0, marks, large), key=lambda place: place[1])


def test_a_muse_run_gives_an_upright_face_and_a_new_caption_a_new_scene(visitor, page, sixth_run):
    page.locator("#file").set_input_files(sixth_run)
    expect(page.get_by_label("Model")).to_have_value("subject1")  # the one with these channels
    expect(page.locator("#event option[value='2']")).to_contain_text("face")
    page.get_by_label("Event").select_option("2")
    page.evaluate(
        """() => {
            const [bar, still] = ["progress", "still"].map((id) => document.getElementById(id));
            window.seen = { fractions: [], stills: [] };
            new MutationObserver(() => seen.fractions.push(bar.value))
                .observe(bar, { attributes: true });
            still.addEventListener("load", () => seen.stills.push(still.src));
        }"""
    )
    visitor.submit("Decode and build")

    expect(page.locator("#best-label")).to_have_text("face")
    expect(page.locator("#evoked polyline")).to_have_count(4)
    face = changed(page)
    left_eye, mouth, right_eye = dark_marks(face)
    assert left_eye[0] == pytest.approx(right_eye[0], abs=4)
    assert mouth[0] > left_eye[0] + 20
    seen = page.evaluate("seen")
    assert seen["fractions"] == sorted(seen["fractions"]) and len(set(seen["fractions"])) > 2
    assert [url for url in seen["stills"] if ".png" not in url], "no preview came before the end"
    expect(page.locator("#credits")).to_contain_text("Retrieved from the library")
    assert not visitor.accessibility_faults()

    visitor.build("A red apple.")
    expect(page.locator("#credits")).to_contain_text("apple")
    expect(page.locator("#no-decoding")).to_contain_text("not from EEG")
    apple = changed(page, face, share=0.1)
    red, green, _ = np.median(apple[covered(apple)], axis=0)
    assert red > 1.5 * green


@pytest.mark.slow
def test_keys_orbit_a_moved_box_moves_the_object_and_a_lost_context_plays_video(
    visitor, page, http
):
    visitor.build("A cow.")
    front = changed(page)
    visitor.tab_to("#canvas")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    changed(page, front)
    visitor.press("Reset view")
    eventually(lambda: np.abs(picture(page) - front).mean() < 0.5)
    visitor.press("Boxes")
    changed(page, front, share=0.003)

    page.get_by_text("Edit the boxes").click()
    page.get_by_label("x", exact=True).fill("5")
    assert not visitor.accessibility_faults()
    job = visitor.submit("Build with these boxes")
    assert covered(changed(page)).mean() > 0.05  # the camera has followed it
    (box,) = http.get(f"/jobs/{job['id']}").json()["layout"]["objects"]
    assert box["center"][0] == pytest.approx(5, abs=0.1)

    page.evaluate("canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()")
    expect(page.locator("#turntable")).not_to_have_js_property("currentTime", 0)
