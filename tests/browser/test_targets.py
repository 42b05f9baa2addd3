"""Picking, finding and moving among targets."""

from playwright.sync_api import expect

from tests.laws import ORDER, ORDINANCE


def suggested(desk):
    return desk.page.locator("#suggested .card").evaluate_all("cards => cards.map(card => card.dataset.target)")


def test_digits_and_arrows_pick_and_shift_picks_several(desk):
    desk.open("a11-p1")
    cards = suggested(desk)
    for key, rank in [("3", 2), ("ArrowDown", 3), ("ArrowUp", 2), ("0", 9), ("1", 0), ("ArrowUp", 0)]:
        desk.press(key)
        desk.expect_picked(cards[rank])
        expect(desk.cursor).to_be_in_viewport()
    desk.press("Shift+Digit2", "Shift+Digit3", "Shift+Digit2")
    assert set(desk.save()["targets"]) == {cards[0], cards[2]}


def test_the_mouse_picks_and_enter_still_saves(desk):
    desk.open("a11-p1")
    cards, shown = suggested(desk), desk.page.locator("#suggested .card")
    desk.page.get_by_role("button", name="Never exercised").click()
    shown.nth(1).locator(".snippet").click()
    shown.nth(2).get_by_role("checkbox").click()
    assert set(desk.save()["targets"]) == {cards[1], cards[2]}


def test_an_empty_answer_is_refused_until_something_is_picked(desk):
    desk.open("a8-p1")
    desk.press("Shift+Digit1", "Enter")
    expect(desk.failure).to_have_text("Pick a target or a verdict.")
    desk.press("1")
    expect(desk.failure).to_be_hidden()
    assert desk.save()["targets"] == [f"{ORDER}#a3"]


def test_arrows_widen_and_narrow_by_the_same_way(desk):
    desk.open("a12-p2")
    desk.find("施行令5条2項2号")
    steps = [f"{ORDER}#a5-p2-i2", f"{ORDER}#a5-p2", f"{ORDER}#a5", ORDER]
    for key, addresses in [("ArrowLeft", steps[1:]), ("ArrowRight", steps[-2::-1])]:
        for address in addresses:
            desk.press(key)
            desk.expect_picked(address)
    assert desk.save()["targets"] == steps[:1]


def test_a_move_to_another_candidate_does_not_list_it_twice(desk):
    desk.open("a12-p2")
    before = suggested(desk)
    desk.page.locator(f'.card[data-target="{ORDER}#a5-p2"] header').click()
    assert f"{ORDER}#a5-p1" in before
    desk.press(",")
    desk.expect_picked(f"{ORDER}#a5-p1")
    assert suggested(desk) == before


def test_enter_waits_for_the_move_before_it(desk):
    held = []
    desk.page.route("**/move/*", lambda route: held.append(route), times=1)
    desk.open("a8-p1")
    with desk.advancing():
        with desk.page.expect_request("**/move/*"):
            desk.press(".")
        desk.press(".", ",", "Enter")
        desk.release(held)
    desk.task.refresh_from_db()
    assert desk.task.gold.answer["targets"] == [f"{ORDER}#a4"]


def test_shift_and_arrows_add_neighbours_in_the_order_of_the_law(desk):
    desk.open("a9-p1-i1")
    desk.find("規則7条")
    desk.press("Shift+ArrowUp", "Shift+ArrowUp")
    expect(desk.answer).to_have_text("星空環境保全法施行規則第五条、第六条、第七条")
    desk.press("ArrowDown", "Shift+ArrowDown")
    assert desk.save()["targets"] == [f"{ORDINANCE}#a6", f"{ORDINANCE}#a7"]


def test_alt_and_a_digit_add_a_range(desk):
    desk.open("a9-p1-i1")
    desk.find("規則5条")
    desk.press("/")
    desk.type("規則8条")
    expect(desk.page.locator("#found .card").first).to_have_attribute("data-target", f"{ORDINANCE}#a8")
    desk.press("Tab", "Alt+Digit1")
    assert desk.save()["targets"] == [f"{ORDINANCE}#a{number}" for number in (5, 6, 7, 8)]


def test_search_adds_with_shift_and_the_answer_outlives_the_search(desk):
    desk.open("a8-p1")
    desk.find("施行令3条")
    desk.find("規則 備付け ありえない語", key="Escape")
    desk.find("望遠鏡 天文台", key="Shift+Enter")
    expect(desk.cursor.locator(".law-text mark").first).to_have_text("望遠鏡")
    desk.press("Escape")
    expect(desk.page.locator("#found .card")).to_have_count(0)
    assert len(suggested(desk)) == len(set(suggested(desk)))
    answer = desk.save()
    assert answer["targets"] == [f"{ORDER}#a3", f"{ORDER}#a4-p1-i1"]
    assert answer["evidence"][0]["quote"] == "法第八条第一項"


def test_a_search_that_finds_nothing_says_so_and_keeps_the_answer(desk):
    desk.open("a8-p1")
    desk.press("/")
    desk.type("存在しない語句")
    desk.press("Enter")
    expect(desk.page.locator("#found")).to_contain_text("Nothing was found")
    expect(desk.page.locator("#find")).to_be_focused()
    desk.expect_picked(f"{ORDER}#a3")


def test_a_whole_law_gives_its_title_once_and_space_shows_all(desk):
    desk.open("a8-p1")
    desk.press("ArrowLeft")
    desk.expect_picked(ORDER)
    assert desk.cursor.inner_text().count("星空環境保全法施行令") == 1
    expect(desk.cursor.get_by_role("button", name="Show all")).to_be_visible()
    desk.press("Space")
    expect(desk.cursor.get_by_role("link", name="Read the rest")).to_be_in_viewport()
