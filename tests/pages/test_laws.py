"""The law page and the search page."""

from annotator.views import laws as law_views
from legaldb.models import Law
from legaldb.store import load_document
from tests.laws import ACT, ORDER
from tests.pages.reading import decide, page, texts


def test_keywords_show_their_state_and_link_to_their_targets(editor, suggested):
    decide(editor, "a7-p1")
    decide(editor, "a7-p2", action="skip")
    decide(editor, "a8-p1")
    tree = page(editor, f"/laws/{ACT}/")
    states = [tree.xpath(f"//p[@id='{path}']//a/@title") for path in ("a6-p3", "a7-p2", "a8-p1")]
    assert states == [["Open"], ["Skipped"], ["Done"]]
    assert texts(tree, "//p[@class='decided']") == [
        "「条例」→ Left to local government",
        "「政令」→ 星空環境保全法施行令第三条",
    ]
    assert tree.xpath("//p[@class='decided']/a/@href") == [f"/laws/{ORDER}/?at=a3"]


def test_the_pages_of_a_long_law_hold_its_whole_text_once(editor, laws, monkeypatch):
    monkeypatch.setattr(law_views, "_PAGE", 30)
    count = int(texts(page(editor, f"/laws/{ACT}/"), "//nav[@class='pager']/span")[0].partition("/")[2])
    trees = [page(editor, f"/laws/{ACT}/", page=number + 1) for number in range(count)]
    provisions = load_document(Law.objects.get(id=ACT)).provisions
    assert count > 2
    assert [line.text_content() for tree in trees for line in tree.xpath("//*[@data-source]")] == [
        provision.text for provision in provisions if provision.level in ("paragraph", "item")
    ]
    assert page(editor, f"/laws/{ACT}/", at="a29-p1").xpath("//*[@id='a29-p1']")


def test_a_law_links_to_those_above_and_below_it(editor, laws):
    assert "星空環境保全法施行令" in texts(page(editor, f"/laws/{ACT}/"), "//details//a")
    assert "星空環境保全法" in texts(page(editor, f"/laws/{ORDER.lower()}/"), "//details//a")


def test_search_takes_a_citation_or_words(editor, laws):
    found = page(editor, "/search/", q="星空環境保全法施行令5条2項")
    assert found.xpath("//ol/li/a/@href") == [f"/laws/{ORDER}/?at=a5-p2"]
    assert texts(page(editor, "/search/", q="望遠鏡"), "//mark")[0] == "望遠鏡"
    assert "Nothing was found" in texts(page(editor, "/search/", q="存在しない語句"), "//ol")[0]
