"""Someone at the page, whose console and requests are watched."""

from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser import node_modules

PATIENCE_MS = 240_000
expect.set_options(timeout=PATIENCE_MS)


class Visitor:
    def __init__(self, context, url, may_be_refused):
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors, self.requests = [], []
        self.may_be_refused = may_be_refused  # Chromium logs each reply of 4xx as an error
        context.on("request", lambda request: self.requests.append(request.url))
        context.on("console", self._hear)
        context.on("weberror", lambda event: self.errors.append(event.error.message))
        self.page.goto(url)

    def _hear(self, message):
        refusal = message.text.startswith("Failed to load resource")
        if message.type == "error" and not (refusal and self.may_be_refused):
            self.errors.append(f"{message.text} {message.location['url']}")

    @property
    def job_id(self):
        return self.page.evaluate("location.hash.slice(1)")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def submit(self, button, quality="draft"):
        """The job that the button makes, once the page shows it."""
        self.page.get_by_label("Quality").select_option(quality)
        with self.page.expect_response(lambda reply: reply.status == 202) as accepted:
            self.press(button)
        job = accepted.value.json()
        expect(self.page.locator("#jobs [aria-current=true]")).to_have_attribute(
            "href", f"#{job['id']}"
        )
        return job

    def build(self, caption, quality="draft"):
        self.page.get_by_label("Caption", exact=True).fill(caption)
        return self.submit(self.page.locator("#build").inner_text(), quality)

    def tab_to(self, selector):
        for _ in range(60):
            self.page.keyboard.press("Tab")
            if self.page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def accessibility_faults(self):
        self.page.evaluate((node_modules() / "axe-core/axe.min.js").read_text())
        report = self.page.evaluate("axe.run({ preload: false })")
        return {
            fault["id"]: [node["target"] for node in fault["nodes"]]
            for fault in report["violations"]
        }


@contextmanager
def visiting(browser, url, width=1200, height=700, may_be_refused=False):
    """Afterwards, the console must hold no error, and no request may have left the origin."""
    with browser.new_context(viewport={"width": width, "height": height}) as context:
        visitor = Visitor(context, url, may_be_refused)
        yield visitor
    origin = "/".join(url.split("/")[:3])
    own = f"{origin}/", f"blob:{origin}/", "data:"
    foreign = [request for request in visitor.requests if not request.startswith(own)]
    assert not visitor.errors, visitor.errors
    assert not foreign, foreign
