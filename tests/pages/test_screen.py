"""The annotation screen as the server renders it."""

import json

import pytest

from annotator.delegation import screen
from annotator.delegation.cards import make_card
from annotator.models import Job, Task
from legaldb.store import find_passage
from tests.laws import ACT, ORDER, ORDINANCE
from tests.pages.reading import decide, page, task_at, texts

pytestmark = pytest.mark.usefixtures("suggested")


def test_an_order_keyword_opens_on_ten_candidates_with_the_citation_named(editor):
    tree = page(editor, f"/annotate/{task_at('a11-p1').id}/")
    assert len(tree.xpath("//*[@id='suggested']/li")) == 10
    (picked,) = tree.xpath("//li[@class='card picked']")
    assert picked.get("data-target") == f"{ORDINANCE}#a10"
    assert json.loads(picked.get("data-evidence"))[0]["label"] == "Cites 法第十一条"


@pytest.mark.parametrize(("path", "verdict"), [("a7-p1", "local"), ("a5-p1", "outside")])
def test_an_ordinance_or_notice_keyword_opens_on_its_verdict(editor, path, verdict):
    tree = page(editor, f"/annotate/{task_at(path).id}/")
    assert tree.xpath("//*[@id='targets']/@data-verdict") == [verdict]
    assert not tree.xpath("//li[@data-target]")


def test_a_very_long_article_shows_where_it_is_cut(editor, monkeypatch):
    monkeypatch.setattr(screen, "_AROUND", 0)
    tree = page(editor, f"/annotate/{task_at('a8-p2-i3').id}/")
    assert texts(tree, "//*[@id='source']//p/b") == ["⋮", "２", "⋮", "三", "⋮"]


def test_two_people_get_different_keywords_and_leased_is_not_done(editor, admin_client):
    Task.objects.exclude(id__in=[task_at("a7-p1").id, task_at("a7-p2").id]).delete()
    shown = [page(client, "/annotate/").xpath("//main/@data-task") for client in (editor, admin_client)]
    assert shown == [[str(task_at(path).id)] for path in ("a7-p1", "a7-p2")]
    assert texts(decide(editor, "a7-p1"), "//h1") == ["Others are working on the keywords that are left."]
    assert "Someone else is working" in page(editor, f"/annotate/{task_at('a7-p2').id}/").text_content()


def test_the_finished_screen_says_what_is_left(editor):
    Task.objects.exclude(id=task_at("a7-p1").id).delete()
    assert texts(decide(editor, "a7-p1", action="flag", comment="?"), "//h1") == ["Only flagged keywords are left."]
    assert texts(page(editor, "/annotate/", law=ORDER), "//h1") == ["There are no keywords here yet."]
    Job.objects.create()
    assert "still running" in texts(page(editor, "/annotate/"), "//h1")[0]
    assert texts(page(editor, "/annotate/", law=ACT), "//h1") == ["Only flagged keywords are left."]


def test_a_save_takes_a_bounded_number_of_queries(editor, django_assert_max_num_queries):
    page(editor, f"/annotate/{task_at('a10-p1').id}/")
    with django_assert_max_num_queries(50):
        decide(editor, "a10-p1")


def test_search_never_offers_the_keywords_own_law(editor):
    tree = page(editor, f"/delegation/{task_at('a8-p1').id}/search/", q="特定照明設備")
    assert {address.partition("#")[0] for address in tree.xpath("//@data-target")} <= {ORDER, ORDINANCE}
    assert tree.xpath("//@data-target")


def test_a_whole_law_takes_no_evidence_from_other_keywords_citations(editor):
    tree = page(editor, f"/delegation/{task_at('a8-p1').id}/move/", address=f"{ORDER}#a3", move="wider")
    (evidence,) = tree.xpath("//@data-evidence")
    assert not [span for span in json.loads(evidence) if "第二条第二号" in span["quote"]]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ({"address": ORDER, "move": "wider"}, 204),
        ({"address": f"{ORDER}#a99", "move": "next"}, 400),
        ({"address": f"{ORDER}#a1", "move": "range", "to": f"{ORDINANCE}#a3"}, 400),
    ],
)
def test_a_move_that_leads_nowhere(editor, query, status):
    assert editor.get(f"/delegation/{task_at('a8-p1').id}/move/", query).status_code == status


def test_a_card_leaves_out_evidence_that_no_longer_matches_the_text():
    span = {"type": "marked", "address": f"{ACT}#a8-p1", "start": 0, "end": 2, "quote": "星空"}
    assert make_card(find_passage(f"{ACT}#a8"), [span, span | {"quote": "夜空"}]).evidence == [span]
