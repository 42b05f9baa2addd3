"""An annotator's hands and eyes."""

from contextlib import contextmanager

from playwright.sync_api import expect

from annotator.models import Task
from tests.laws import ACT
from tests.pages.reading import task_at

PASSWORD = "a long enough password"
# How the browser and htmx log a request that failed, which some tests bring about.
_FAILED_REQUEST = ("Failed to load resource", "Response Status Error", "htmx:afterRequest", "htmx:sendError")
_SELECT = """(line, words) => {
  const from = line.textContent.indexOf(words);
  const point = (offset) => {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && offset > walker.currentNode.length) offset -= walker.currentNode.length;
    return [walker.currentNode, offset];
  };
  getSelection().setBaseAndExtent(...point(from), ...point(from + words.length));
}"""


class Desk:
    def __init__(self, page):
        self.page, self.errors, self.refusals = page, [], []
        self.keyword, self.failure = page.locator("#keyword"), page.locator("#failure")
        self.answer, self.cursor = page.locator("#answer output"), page.locator(".card.cursor")
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._note)

    def _note(self, message):
        if message.type == "error":
            refused = message.text.startswith(_FAILED_REQUEST)
            (self.refusals if refused else self.errors).append(message.text)

    def sign_in(self, page=None):
        page = page or self.page
        expect(page.get_by_label("User name")).to_be_focused()
        page.keyboard.type("editor")
        page.keyboard.press("Tab")
        page.keyboard.insert_text(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    def open(self, path):
        """The first keyword of one of the act's provisions."""
        self.task = task_at(path)
        self.page.goto(f"/annotate/{self.task.id}/?law={ACT}")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        expect(self.page.locator("input:focus")).to_be_visible()
        self.page.keyboard.insert_text(text)

    @contextmanager
    def advancing(self):
        before = self.page.locator("#screen").get_attribute("data-request-id")
        yield
        expect(self.page.locator("#screen")).not_to_have_attribute("data-request-id", before)
        expect(self.page.locator("#screen")).to_be_focused()

    def advance(self, key="Enter"):
        """Press a key that brings another screen. Shift comes first, so that this is never a double tap."""
        with self.advancing():
            self.press("Shift", key)

    def save(self):
        """The gold that Enter leaves for the keyword that was opened."""
        self.advance()
        return Task.objects.get(id=self.task.id).gold.answer

    def release(self, held):
        """Let a held request go on. Its route may be handed over a moment after the request is announced."""
        for _ in range(1000):
            if held:
                break
            self.page.evaluate("0")
        held[0].continue_()

    def find(self, query, key="Enter"):
        self.press("/")
        self.type(query)
        self.press(key)
        expect(self.page.locator("#find")).not_to_be_focused()

    def expect_picked(self, *addresses):
        expect(self.page.locator(".card.picked")).to_have_count(len(addresses))
        for address in addresses:
            expect(self.page.locator(f'.card.picked[data-target="{address}"]')).to_be_visible()

    def expect_source(self, path):
        expect(self.page.locator("#source")).to_have_attribute("data-address", f"{ACT}#{path}")

    def line(self, address):
        return self.page.locator(f'.line > [data-address="{address}"]:visible')

    def select(self, address, words):
        self.line(address).evaluate(_SELECT, words)
        expect(self.page.locator("#selection-menu")).to_be_visible()
