"""What can be seen, and what must never run."""

import pytest
from playwright.sync_api import expect

from annotator import jobs
from annotator.models import Job
from tests.laws import ACT, ORDER

MARKUP = "<img src=x onerror=alert(1)><b>太字</b>"
OPENING = "星空保全地域内において、政令で定める期間"
LONG = {OPENING: "この項の前置きは長い。" * 150 + OPENING}


@pytest.mark.parametrize("rewording", [LONG])
def test_the_keyword_and_the_preselection_show_without_scrolling(desk):
    for path, preselection in [("a8-p1", ".card.picked"), ("a2-p1-i2", ".card.picked"), ("a7-p1", "#verdict")]:
        desk.open(path)
        for part in ("#keyword", preselection, "#answer output", "#screen > footer"):
            expect(desk.page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert desk.page.evaluate("document.documentElement.scrollHeight") == 768


@pytest.mark.parametrize("rewording", [LONG])
def test_page_keys_scroll_a_long_article(desk):
    desk.open("a8-p1")
    desk.press("PageUp", "PageUp")
    expect(desk.keyword).not_to_be_in_viewport()
    desk.press("PageDown", "PageDown")
    expect(desk.keyword).to_be_in_viewport()


@pytest.mark.parametrize("rewording", [{OPENING: MARKUP.replace("<", "&lt;") + OPENING}])
def test_markup_in_laws_comments_and_documents_stays_text(desk):
    page = desk.page

    def expect_text_in(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        expect(page.locator('img[src="x"]')).to_have_count(0)

    desk.open("a8-p1")
    expect_text_in("#source .own")
    desk.press("Shift+O")
    desk.type(MARKUP)
    desk.press("Enter")
    expect_text_in("#documents")
    desk.advance()
    expect_text_in("#last")
    desk.press("Shift+O")
    expect_text_in(".known")
    desk.press("Escape", "f")
    desk.type(MARKUP)
    desk.advance()
    desk.open("a8-p2")
    expect_text_in(".history")
    for path, selector in [("/decided/", "tbody"), (f"/laws/{ACT}/", ".decided"), ("/search/?q=onerror", ".hits")]:
        page.goto(path)
        expect_text_in(selector)


@pytest.mark.parametrize(("language", "switch"), [("en", "日本語"), ("ja", "English")])
def test_every_page_loads_without_errors_and_fits_the_window(desk, site, language, switch):
    page = desk.page
    page.context.add_cookies([{"name": "django_language", "value": language, "url": site}])
    paths = ["/", "/annotate/", f"/laws/{ORDER}/", "/search/?q=政令", "/decided/", "/gold/", "/import/", "/account/"]
    for path in [*paths, "/api/"]:
        page.goto(path)
        expect(page.get_by_role("button", name=switch)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 1366, path
    page.locator(".opblock-summary", has_text="/api/laws/").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(ACT)
    assert desk.errors + desk.refusals == []


def test_the_list_of_laws_narrows_while_typing(desk):
    desk.page.goto("/")
    desk.page.get_by_role("searchbox").fill("施行規則")
    expect(desk.page.locator("#laws tbody tr")).to_have_count(1)
    expect(desk.page.locator("#laws tbody")).to_contain_text("星空環境保全法施行規則")


def test_an_upload_is_followed_to_its_report(desk, monkeypatch):
    monkeypatch.setattr(jobs.run_job, "apply_async", lambda *arguments, **options: None)
    page = desk.page
    page.goto("/import/")
    page.get_by_label("Files").set_input_files({"name": "broken.xml", "mimeType": "text/xml", "buffer": b"<Law>\n<"})
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".job")).to_contain_text("Waiting")
    jobs.run(Job.objects.get().id)
    expect(page.locator(".remarks")).to_contain_text("broken.xml: line 2")
