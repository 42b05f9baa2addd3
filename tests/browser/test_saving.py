"""A decision is saved once, or visibly not at all."""

import re
import time

import pytest
from playwright.sync_api import expect

from annotator.models import Decision
from tests.laws import ACT, ORDER
from tests.pages.reading import task_at

# Routes are set before the page loads: one set just before a request sometimes misses it.
SAVE = re.compile("/annotate/decide/|/delegation/keywords/")
ENTER = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}


def lose_the_answer(route):
    route.fetch()
    route.abort()


def send_enter(desk, **details):
    session = desk.page.context.new_cdp_session(desk.page)
    session.send("Input.dispatchKeyEvent", {"type": "keyDown", **ENTER, **details})


def decided():
    return list(Decision.objects.order_by("id").values_list("task__source", "action"))


@pytest.mark.parametrize(
    "fail",
    [lambda route: route.abort(), lambda route: route.fulfill(status=500, body="<h1>Oops</h1>"), lose_the_answer],
    ids=["offline", "server error", "saved but unanswered"],
)
def test_a_failed_save_keeps_the_input_and_a_retry_saves_once(desk, fail):
    desk.page.route(SAVE, fail, times=1)
    desk.open("a8-p1")
    desk.find("施行令7条")
    desk.press("Enter")
    expect(desk.failure).to_contain_text("What you entered is still here")
    desk.expect_source("a8-p1")
    desk.expect_picked(f"{ORDER}#a7")
    assert desk.save()["targets"] == [f"{ORDER}#a7"]
    expect(desk.failure).to_be_hidden()
    assert decided() == [(f"{ACT}#a8-p1", "answer")]


@pytest.mark.parametrize(("key", "action"), [("f", "flag"), ("k", "add")])
def test_enter_after_a_failed_dialog_retries_the_dialog(desk, key, action):
    desk.page.route(SAVE, lambda route: route.abort(), times=1)
    desk.open("a8-p1")
    desk.press(key)
    desk.type("応急措置")
    desk.press("Enter")
    expect(desk.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("did not answer")
    expect(desk.page.locator("input:focus")).to_have_value("応急措置")
    desk.advance()
    assert decided() == [(f"{ACT}#a8-p1", action)]


def test_signed_out_mid_work_the_answer_waits_for_a_sign_in_in_another_tab(desk):
    desk.open("a8-p1")
    desk.find("施行令7条")
    other = desk.page.context.new_page()
    other.goto("/")
    with other.expect_navigation():
        other.get_by_role("button", name="Sign out").click()
    desk.press("Enter")
    expect(desk.failure).to_contain_text("You are signed out")
    assert decided() == []
    desk.sign_in(other)
    assert desk.save()["targets"] == [f"{ORDER}#a7"]


def test_a_held_enter_decides_one_keyword(desk):
    desk.open("a7-p1")
    desk.advance()
    for seconds in (1, 2, 3):
        send_enter(desk, autoRepeat=True, timestamp=time.time() + seconds)
    desk.advance("s")
    assert decided() == [(f"{ACT}#a7-p1", "answer"), (f"{ACT}#a7-p2", "skip")]


def test_enter_during_a_slow_save_is_not_kept_for_the_next_keyword(desk):
    held = []
    desk.page.route(SAVE, lambda route: held.append(route), times=1)
    desk.open("a7-p1")
    with desk.advancing():
        with desk.page.expect_request(SAVE):
            desk.press("Enter")
        desk.press("Enter", "Enter")
        desk.expect_source("a7-p1")
        desk.release(held)
    desk.advance("s")
    assert decided() == [(f"{ACT}#a7-p1", "answer"), (f"{ACT}#a7-p2", "skip")]


@pytest.mark.parametrize(("gap", "expected"), [(0.1, ["answer", "skip"]), (0.5, ["answer", "answer", "skip"])])
def test_a_double_tap_on_enter_does_not_accept_the_next_keyword_unread(desk, gap, expected):
    desk.open("a7-p1")
    first = time.time()  # the presses carry their own times, so the machine's speed does not matter
    with desk.advancing():
        send_enter(desk, timestamp=first)
    send_enter(desk, timestamp=first + gap)
    expect(desk.page.locator("#screen")).not_to_have_attribute("aria-busy", "true")
    desk.advance("s")
    assert [action for _, action in decided()] == expected


def test_a_double_click_decides_one_keyword(desk):
    desk.open("a7-p1")
    desk.page.get_by_role("button", name="Save and next").hover()
    with desk.advancing():
        desk.page.mouse.down()
        desk.page.mouse.up()
    desk.page.mouse.down(click_count=2)
    desk.page.mouse.up(click_count=2)
    desk.advance("s")
    assert task_at("a7-p2").latest.action == "skip"


def test_enter_that_confirms_a_composition_submits_nothing(desk):
    page = desk.page

    def confirm_in_each(inputs):
        assert inputs.count()
        page.evaluate("addEventListener('submit', (e) => { e.preventDefault(); window.submitted = true; }, true)")
        for field in inputs.all():
            field.fill("https://example.org" if field.get_attribute("type") == "url" else "政令")
        for field in inputs.all():
            field.focus()
            send_enter(desk, windowsVirtualKeyCode=229)  # as Safari sends it, after the composition has ended
            session = page.context.new_cdp_session(page)
            session.send("Input.imeSetComposition", {"text": "き", "selectionStart": 1, "selectionEnd": 1})
            send_enter(desk)
            session.send("Input.insertText", {"text": ""})
            expect(field).to_be_focused()
        assert not page.evaluate("window.submitted")

    desk.open("a8-p1")
    for key in ("/", "f", "k", "e", "Shift+O"):
        page.reload()
        desk.press(key)
        confirm_in_each(page.locator("#find" if key == "/" else "dialog[open] input"))
        desk.expect_picked(f"{ORDER}#a3")
    for path in ("/", "/search/"):
        page.goto(path)
        confirm_in_each(page.get_by_role("searchbox"))
    page.context.clear_cookies()
    page.goto("/login/")
    confirm_in_each(page.locator("input:visible:not([type=password])"))
    assert decided() == []
