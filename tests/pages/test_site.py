"""Signing in, the home page, the follow-up lists and the error pages."""

import pytest
from django.template.loader import render_to_string

from annotator.models import Task
from annotator.sample import load_sample
from legaldb.models import Law
from tests.laws import ACT
from tests.pages.reading import decide, page, texts

PAGES = ["/", "/annotate/", f"/laws/{ACT}/", "/search/", "/decided/", "/gold/", "/import/", "/account/", "/api/"]
FRAGMENTS = [f"/delegation/1/{name}/" for name in ("search", "move", "outside")]


@pytest.mark.parametrize("path", PAGES + FRAGMENTS)
def test_sign_in_is_required(client, path):
    assert client.get(path).url.startswith("/login/")
    assert client.get(path, headers={"HX-Request": "true"}).status_code == 401


def test_the_language_can_be_switched_before_signing_in(client, db):
    client.post("/language/", {"language": "ja"})
    assert texts(page(client, "/login/"), "//h1") == ["ログイン"]


def test_home_shows_progress_and_filters_laws(editor, suggested):
    decide(editor, "a8-p1")
    total = Task.objects.filter(law=ACT, queue="main").count()
    assert texts(page(editor, "/"), "//tbody/tr[1]/td[3]") == [f"1 / {total}"]
    assert texts(page(editor, "/", show="started"), "//tbody/tr/td[1]") == ["星空環境保全法"]
    assert texts(page(editor, "/", q="施行令"), "//tbody/tr/td[1]") == ["星空環境保全法施行令"]
    assert texts(page(editor, "/", q="民法", page="x"), "//tbody") == ["No laws to show."]


def test_only_an_admin_removes_the_sample_and_home_then_says_what_to_do(editor, admin_client):
    load_sample()
    assert "Remove the sample" not in texts(page(editor, "/"), "//button")
    assert editor.post("/sample/remove/").status_code == 403
    assert admin_client.post("/sample/remove/").url == "/"
    assert not Law.objects.exists()
    assert "There are no laws yet" in texts(page(admin_client, "/"), "//tbody")[0]


def test_follow_up_lists_each_state(editor, suggested):
    decide(editor, "a7-p1", action="flag", comment="要相談")
    decide(editor, "a7-p2", action="skip")
    decide(editor, "a8-p1")
    for state, cells in {
        "flagged": ["星空環境保全法第七条第一項", "条例", "要相談"],
        "skipped": ["星空環境保全法第七条第二項", "条例", ""],
        "done": ["星空環境保全法第八条第一項", "政令", "星空環境保全法施行令第三条"],
        "amended": ["There are none."],
        "open": ["星空環境保全法第七条第一項", "条例", "要相談"],  # not a tab, so the first one shows
    }.items():
        assert texts(page(editor, "/decided/", state=state), "//tbody/tr/td[position() < 4]") == cells


@pytest.mark.parametrize("path", ["/nowhere/", "/laws/NOSUCHLAW/", "/annotate/7/", f"/annotate/{10**30}/"])
def test_what_is_not_there_gets_our_own_page(editor, path):
    response = editor.get(path)
    assert response.status_code == 404
    assert "Back to the laws" in response.text


def test_the_page_for_a_crash_needs_no_request():
    assert "Something went wrong" in render_to_string("500.html")
