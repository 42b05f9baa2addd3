import json

from playwright.sync_api import expect

from tests.laws import ACT, ORDER, ORDINANCE


def test_the_export_holds_exactly_what_was_decided(visitor):
    desk, page = visitor, visitor.page
    page.goto("/")
    desk.sign_in()
    expect(page.get_by_role("link", name="Take the next").first).to_be_focused()
    with page.expect_navigation():
        desk.press("Enter")

    desk.expect_source("a2-p1-i2")
    desk.advance()

    desk.expect_source("a2-p1-i3")
    desk.find("星空環境保全法施行規則4条2項")
    desk.advance()

    desk.expect_source("a5-p1")
    desk.press("k")
    desk.type("基本方針")
    desk.advance()
    expect(desk.keyword).to_have_text("基本方針")
    desk.find("施行令3条")
    desk.advance()

    expect(desk.keyword).to_have_text("環境大臣が定め")
    desk.press("x")
    desk.advance()
    desk.advance("u")
    expect(desk.keyword).to_have_text("環境大臣が定め")

    page.get_by_role("link", name="Gold").press("Enter")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSONL").press("Enter")
    records = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert [
        (record["source"], keyword["keyword"], keyword["targets"], keyword["annotator"])
        for record in records
        for keyword in record["keywords"] + record["rejected"]
    ] == [
        (f"{ACT}#a2-p1-i2", "政令", [f"{ORDER}#a1"], "editor"),
        (f"{ACT}#a2-p1-i3", "環境省令", [f"{ORDINANCE}#a4-p2"], "editor"),
        (f"{ACT}#a5-p1", "基本方針", [f"{ORDER}#a3"], "editor"),
    ]
