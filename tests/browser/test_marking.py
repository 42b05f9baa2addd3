"""Keywords and evidence marked in the text, whose offsets must be the server's."""

import pytest
from playwright.sync_api import expect

from annotator.models import Task
from legaldb.store import find_passage
from tests.laws import ACT, ORDER

SOURCE = f"{ACT}#a8-p1"
OPENING = "星空保全地域内において、政令で定める期間"
END_OF_PARAGRAPH = "応急措置として設置する場合は、この限りでない。</Sentence>\n            </ParagraphSentence>"
ROW = "<TableRow>" + "<TableColumn><Sentence>{}</Sentence></TableColumn>" * 2 + "</TableRow>"
TABLE = f"<TableStruct><Table>{ROW * 2}</Table></TableStruct>".format("上欄", "下欄", "投光器", "別に定める値")


def assert_stored(source, words):
    task = Task.objects.live().get(source=source, quote=words)
    start = find_passage(source).provision.text.index(words)
    assert (task.start, task.end) == (start, start + len(words))


@pytest.mark.parametrize("rewording", [{OPENING: "𠮟責された葛\U000e0100飾区の" + OPENING}])
def test_offsets_hold_after_an_astral_character_and_a_variation_selector(desk):
    desk.open("a8-p1")
    desk.select(SOURCE, "応急措置")
    desk.advance("k")
    assert_stored(SOURCE, "応急措置")

    desk.press("k")
    desk.type("𠮟責された葛飾")
    desk.advance()
    assert_stored(SOURCE, "𠮟責された葛\U000e0100飾")

    desk.select(SOURCE, "非常災害")
    desk.press("e")
    assert desk.page.evaluate("[...CSS.highlights.get('marked')].map(String)") == ["非常災害"]


@pytest.mark.parametrize("rewording", [{"イ</Subitem1Title>": "イ　　甲</Subitem1Title>"}])
def test_offsets_hold_after_full_width_spaces_and_line_breaks(desk):
    source = f"{ACT}#a2-p1-i3"
    text = find_passage(source).provision.text
    assert {"\n", "　"} <= set(text[: text.index("地盤面")])
    desk.open("a2-p1-i3")
    assert desk.line(source).text_content() == text
    desk.select(source, "地盤面")
    desk.advance("k")
    assert_stored(source, "地盤面")


@pytest.mark.parametrize("rewording", [{END_OF_PARAGRAPH: END_OF_PARAGRAPH + TABLE}])
def test_offsets_hold_in_a_table(desk):
    desk.open("a8-p1")
    expect(desk.line(SOURCE).locator(".row > span")).to_have_text(["上欄", "下欄", "投光器", "別に定める値"])
    assert desk.line(SOURCE).text_content() == find_passage(SOURCE).provision.text
    desk.select(SOURCE, "別に定める")
    desk.advance("k")
    assert_stored(SOURCE, "別に定める")


def test_overlapping_words_correct_the_span_and_undo_restores_it(desk):
    desk.open("a8-p1")
    desk.select(SOURCE, "政令で定める")
    with desk.advancing():
        desk.page.get_by_role("button", name="Make it a keyword").click()
    expect(desk.keyword).to_have_text("政令で定める")
    expect(desk.page.locator("#selection-menu")).to_be_hidden()
    desk.expect_picked(f"{ORDER}#a3")
    desk.advance("u")
    expect(desk.keyword).to_have_text("政令")
    assert Task.objects.get(source=SOURCE).id == desk.task.id


def test_typed_words_must_be_in_the_text_and_arrows_choose_the_occurrence(desk):
    desk.open("a8-p1")
    desk.press("k")
    desk.type("ない語")
    desk.press("Enter")
    expect(desk.page.locator("#words .preview")).to_have_text("These words are not in the text.")
    desk.page.locator("#words input").fill("設置")
    desk.press("ArrowDown")
    desk.advance()
    assert Task.objects.get(quote="設置").start == find_passage(SOURCE).provision.text.rindex("設置")


def test_evidence_is_dropped_and_marked_in_either_pane(desk):
    desk.open("a8-p1")
    expect(desk.cursor.locator(".reasons")).to_contain_text("Cites 法第八条第一項")
    desk.press("d", "d", "d", "e")
    desk.type("三十日")
    desk.press("Enter")
    desk.select(SOURCE, "期間を超えて")
    desk.press("e")
    evidence = [(span["address"], span["quote"]) for span in desk.save()["evidence"]]
    assert evidence == [(f"{ORDER}#a3-p1", "三十日"), (SOURCE, "期間を超えて")]

    desk.open("a8-p1")
    desk.press("d", "d")
    assert desk.save()["evidence"] == []
    desk.open("a8-p1")
    assert desk.save()["evidence"] == []


def test_dragging_inside_a_keyword_on_the_law_page_corrects_it(desk):
    desk.page.goto(f"/laws/{ACT}/?at=a5-p1")
    box = desk.line(f"{ACT}#a5-p1").get_by_role("link").bounding_box()
    middle = box["y"] + box["height"] / 2
    desk.page.mouse.move(box["x"] + 3, middle)
    desk.page.mouse.down()
    desk.page.mouse.move(box["x"] + box["width"] * 0.6, middle, steps=4)
    desk.page.mouse.up()
    expect(desk.page.locator("#selection-menu")).to_be_visible()
    selected = desk.page.evaluate("String(getSelection())")
    desk.press("k")
    expect(desk.keyword).to_have_text(selected)
    assert "環境大臣が定".startswith(selected)


def test_a_plain_click_on_a_keyword_opens_it(desk):
    desk.page.goto(f"/laws/{ACT}/")
    desk.line(SOURCE).get_by_role("link").click()
    desk.expect_source("a8-p1")
