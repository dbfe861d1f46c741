"""From a click on the web page's example to its first preview, on a warm server."""

import statistics
import tempfile
from pathlib import Path

from tests.browser import NO_WEBGL, chromium
from tests.system.page.visitor import Visitor, visiting
from tests.system.server import serve

ROUNDS = 5

# Timed by the page's own clock, until the browser has loaded the image.
CLICK_TO_PREVIEW = """async () => {
    const still = document.getElementById("still");
    const loaded = new Promise((resolve) => still.addEventListener("load", resolve));
    const start = performance.now();
    document.getElementById("example").click();
    await loaded;
    return [(performance.now() - start) / 1000, still.src];
}"""


def first_preview(visitor: Visitor, quality: str) -> float:
    page = visitor.page
    page.locator("#example").wait_for()
    page.get_by_label("Quality").select_option(quality)
    seconds, url = page.evaluate(CLICK_TO_PREVIEW)
    assert ".png" not in url, "the first picture was the finished scene's"
    page.locator("#cancel").dispatch_event("click")
    page.locator("#outcome").wait_for()
    page.wait_for_timeout(1000)  # until the worker has let go of the job
    return seconds


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(Path(folder)) as server,
        chromium(NO_WEBGL) as browser,
        visiting(browser, server.url) as visitor,
    ):
        print("| Click to first preview | Median, s | Slowest, s |\n|---|---|---|")
        cold = first_preview(visitor, "standard")
        print(f"| The server's first job | {cold:.2f} | {cold:.2f} |")
        for quality in "standard", "fine":
            times = [first_preview(visitor, quality) for _ in range(ROUNDS)]
            print(f"| Warm, {quality} | {statistics.median(times):.2f} | {max(times):.2f} |")


if __name__ == "__main__":
    main()
