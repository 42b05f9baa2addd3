import base64
import json
from uuid import uuid4

import pytest
from django.core.management import call_command
from rest_framework.test import APIClient

from annotator.accounts import issue_token
from annotator.models import ApiToken, Decision
from tests.annotator.actions import NO_KEYWORD, SOURCE, TARGET, gold, import_gold, json_lines, span, task_at
from tests.laws import ACT, ORDER, ORDINANCE


def post(api, path, body):
    return api.post(f"/api/{path}/", body, format="json")


def test_a_token_works_until_it_is_replaced_or_its_user_is_deactivated(aoki):
    def status(token):
        return APIClient().get("/api/laws/", headers={"Authorization": f"Token {token}"}).status_code

    old, new = issue_token(aoki), issue_token(aoki)
    assert [status(token) for token in (new, old, ApiToken.objects.get().digest, "é", "")] == [200, 401, 401, 401, 401]
    aoki.is_active = False
    aoki.save()
    assert status(new) == 401


def test_a_session_cannot_write_without_its_csrf_token(aoki):
    client = APIClient(enforce_csrf_checks=True)
    client.force_login(aoki)
    assert post(client, "tasks/next", {}).status_code == 403
    assert client.post("/annotate/undo/").status_code == 403


def test_laws_are_paged_and_found_by_title(laws, api):
    first = api.get("/api/laws/", {"limit": 2}).json()
    assert [law["id"] for law in first["results"] + api.get(first["next"]).json()["results"]] == [ACT, ORDER, ORDINANCE]
    assert [law["id"] for law in api.get("/api/laws/", {"q": "施行令"}).json()["results"]] == [ORDER]


def test_a_provision_comes_with_its_parts_and_citations(laws, api):
    article = api.get("/api/provisions/", {"address": TARGET}).json()
    assert (article["citation"], article["inside"][0]["address"]) == ("星空環境保全法施行令第三条", f"{TARGET}-p1")
    paragraph = api.get("/api/provisions/", {"address": f"{TARGET}-p1"}).json()
    (cite,) = paragraph["cites"]
    assert (cite["address"], paragraph["text"][cite["start"] : cite["end"]]) == (SOURCE, "法第八条第一項")


def test_search_takes_a_citation(laws, api):
    assert api.get("/api/search/", {"q": "星空環境保全法施行令3条"}).json()[0]["address"] == TARGET


def test_a_program_can_accept_read_back_export_and_undo(suggested, api):
    (task,) = api.get("/api/tasks/", {"source": SOURCE}).json()["results"]
    assert (task["answer"], task["suggestion"]["answer"]["targets"]) == (None, [TARGET])
    body = {"task": task["id"], "shown": task["suggestion"]["id"], "request_id": str(uuid4())}
    saved, again = post(api, "decisions", body), post(api, "decisions", body)
    assert (saved.status_code, saved.json()["origin"], again.json()) == (201, "api", saved.json())
    assert post(api, "decisions", {"task": task["id"]}).status_code == 409
    assert api.get(f"/api/tasks/{task['id']}/").json()["answer"]["targets"] == [TARGET]
    assert api.get("/api/decisions/", {"task": task["id"], "author": "aoki"}).json()["results"] == [saved.json()]
    assert TARGET in api.get("/api/gold/delegation.csv", headers={"Accept": "text/csv"}).getvalue().decode()
    assert post(api, "decisions/undo", {}).json()["undoes"] == saved.json()["id"]
    assert gold() == []


def test_the_next_task_is_leased_or_there_is_none(suggested, api, aoki):
    task = post(api, "tasks/next", {"law": ORDER.lower()}).json()
    assert (task["source"], task_at(task["source"]).leased_to) == (f"{ORDER}#a1-p1-i4", aoki)
    assert post(api, "tasks/next", {"law": ORDER, "queue": "amending"}).status_code == 204


def test_an_added_keyword_comes_back_with_a_suggestion(laws, api):
    response = post(api, "keywords", {"source": SOURCE, **span(SOURCE, "政令")})
    assert (response.status_code, response.json()["suggestion"]["answer"]["targets"]) == (201, [TARGET])


def test_a_provision_without_keywords_is_not_listed_as_a_task(laws, api):
    import_gold(json_lines({"source": NO_KEYWORD, "keywords": []}))
    assert api.get("/api/tasks/", {"state": "done"}).json()["results"] == []


def test_listing_tasks_takes_a_fixed_number_of_queries(suggested, api, django_assert_num_queries):
    with django_assert_num_queries(3):
        assert len(api.get("/api/tasks/").json()["results"]) >= 30


def test_bad_queries_are_refused(suggested, api):
    cursor = base64.b64encode(f"p={ACT}".encode()).decode()
    paths = [
        f"tasks/?cursor={cursor}",
        f"decisions/?cursor={cursor}",
        "laws/?cursor=x",
        "laws/?q=%00",
        "tasks/?state=x",
        f"tasks/{10**30}/",
        f"decisions/?task={10**30}",
        "provisions/",
        "provisions/?address=%23",
        f"provisions/?address={ACT}%23a{'9' * 100}",
        "search/?q=",
        "search/?q=a&limit=0",
        "search/?q=" + "法" * 301,
        "gold/delegation.pdf",
        "gold/other.csv",
        "gold/delegation.csv?sample=perhaps",
    ]
    assert [path for path in paths if api.get(f"/api/{path}").status_code not in (400, 404)] == []
    assert api.get("/api/laws/", {"cursor": base64.b64encode(b"p=%00").decode()}).status_code < 500


# As JSON text, since Python cannot write some of these.
BAD_VALUES = [
    '"\\ud800"',
    '"\\u0000"',
    "[]",
    '{"a": 1}',
    "NaN",
    "1e999",
    "[" * 300 + "]" * 300,
    "[" * 5000 + "]" * 5000,
]


def test_bad_bodies_are_refused(suggested, api):
    good = {
        "decisions": {"task": task_at().id, "action": "answer", "answer": {}, "comment": "", "shown": 1, "seconds": 1},
        "keywords": {"source": NO_KEYWORD, **span(NO_KEYWORD, "政府"), "request_id": str(uuid4())},
        "tasks/next": {"queue": "main", "law": ACT},
        "decisions/undo": {"request_id": str(uuid4())},
    }
    good["decisions"] |= {"answer": {"verdict": "local"}}
    for path, body in good.items():
        texts = [json.dumps(body | {name: "?"}).replace('"?"', value) for name in body for value in BAD_VALUES]
        for text in [*texts, "{", "[]", "null", '"a"', b"\xff"]:
            assert api.post(f"/api/{path}/", text, content_type="application/json").status_code == 400, text[:200]
    assert not Decision.objects.exists()


def test_bad_answers_are_refused_on_the_page_and_the_api_alike(suggested, api, page):
    for value in [*BAD_VALUES, str(10**30)]:
        for name in ("verdict", "kind", "targets", "outside", "evidence"):
            if value != "[]":
                answer = json.dumps({"verdict": "local"} | {name: "?"}).replace('"?"', value)
                body = f'{{"task": {task_at().id}, "answer": {answer}}}'
                assert api.post("/api/decisions/", body, content_type="application/json").status_code == 400
                assert page.post("/annotate/decide/", {"task": task_at().id, "answer": answer}).status_code == 400


def test_an_oversized_body_is_refused_unread(api):
    assert post(api, "decisions", {"comment": "a" * (1 << 20)}).status_code == 413


def test_the_schema_is_valid_without_warnings_and_covers_every_endpoint(api, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
    schema = api.get("/api/schema/", {"format": "json"}).json()
    assert {path.split("/")[2] for path in schema["paths"]} == {
        "laws",
        "provisions",
        "search",
        "tasks",
        "keywords",
        "decisions",
        "gold",
    }
    assert "tokenAuth" in schema["components"]["securitySchemes"]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_refusal_says_why(api, language):
    response = api.post("/api/decisions/undo/", headers={"Accept-Language": language})
    assert (response.status_code, response.json()["detail"].isascii()) == (400, language == "en")
