"""Verdicts, outside documents, skipping, flagging and undoing."""

from playwright.sync_api import expect

from annotator.delegation.models import OutsideTarget
from annotator.models import Decision, State, Task
from tests.laws import ORDER
from tests.pages.reading import task_at

NOTICE = {"title": "夜空の暗さの基準", "number": "令和九十八年環境省告示第一号", "url": "https://example.org/1"}


def test_each_verdict_has_its_key(desk):
    desk.open("a8-p1")
    verdicts = {"n": "unexercised", "m": "not_imported", "l": "local", "o": "outside", "x": "not_keyword"}
    for key, verdict in verdicts.items():
        desk.press(key)
        expect(desk.page.locator("[aria-pressed=true]")).to_have_attribute("data-verdict", verdict)
        answer = desk.save()
        assert (answer["verdict"], answer["targets"], answer["evidence"]) == (verdict, [], [])
        desk.advance("u")


def test_an_outside_document_is_named_once_and_reused(desk):
    desk.open("a5-p1")
    desk.press("o")
    for field, value in NOTICE.items():
        desk.page.locator(f"#document [name={field}]").fill(value)
    desk.press("Enter")
    assert desk.save()["outside"] == [NOTICE]

    desk.open("a15-p2")
    desk.press("o")
    expect(desk.page.locator(".known button")).to_contain_text(NOTICE["title"])
    desk.press("ArrowDown", "Enter")
    assert desk.save()["outside"] == [NOTICE]
    assert OutsideTarget.objects.count() == 1


def test_a_document_joins_a_target_or_another_verdict(desk):
    for path, verdict, targets in [("a8-p1", "targets", [f"{ORDER}#a3"]), ("a7-p1", "local", [])]:
        desk.open(path)
        desk.press("Shift+O")
        desk.type(NOTICE["title"])
        desk.press("Enter")
        answer = desk.save()
        assert (answer["verdict"], answer["targets"], len(answer["outside"])) == (verdict, targets, 1)


def test_a_document_needs_a_title_or_a_number_and_can_be_taken_off(desk):
    desk.open("a5-p1")
    desk.press("o")
    desk.page.get_by_label("URL").fill(NOTICE["url"])
    desk.press("Enter")
    expect(desk.page.locator("#document")).to_be_visible()
    desk.page.get_by_label("Number").fill(NOTICE["number"])
    desk.press("Enter")
    expect(desk.answer).to_contain_text(NOTICE["number"])
    desk.page.locator("#documents button").click()
    assert desk.save()["outside"] == []


def test_skip_and_flag_move_on_and_undo_walks_back(desk):
    desk.open("a7-p1")
    desk.advance("s")
    desk.press("f")
    desk.type("snx 要相談")
    desk.advance()
    desk.expect_source("a8-p1")
    assert (task_at("a7-p1").state, task_at("a7-p2").state) == (State.SKIPPED, State.FLAGGED)
    assert task_at("a7-p2").latest.comment == "snx 要相談"
    for path in ("a7-p2", "a7-p1"):
        desk.advance("u")
        desk.expect_source(path)
        assert task_at(path).state == State.OPEN
    desk.press("u")
    expect(desk.failure).to_have_text("There is nothing to undo.")


def test_the_last_decision_can_be_undone_from_the_finished_screen(desk):
    Task.objects.exclude(id=task_at("a8-p1").id).delete()
    desk.open("a8-p1")
    desk.advance()
    expect(desk.page.get_by_role("heading")).to_contain_text("All done")
    desk.press("Enter", "s")
    desk.advance("u")
    desk.expect_source("a8-p1")
    assert list(Decision.objects.order_by("id").values_list("action", flat=True)) == ["answer", "undo"]


def test_keys_do_nothing_behind_the_help(desk):
    desk.open("a8-p1")
    desk.press("?")
    expect(desk.page.locator("#help")).to_be_in_viewport(ratio=1)
    desk.press("n", "s", "Escape")
    assert desk.save()["targets"] == [f"{ORDER}#a3"]
    assert Decision.objects.count() == 1
