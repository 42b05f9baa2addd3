"""The sample has the same words as the laws that stand in for real ones, so any leak would rank first."""

import pytest

from annotator import jobs, queue
from annotator.delegation.models import Link, OutsideTarget
from annotator.errors import RefusedError
from annotator.models import Action, Decision, Suggestion, Task
from annotator.queue import Scope
from annotator.sample import load_sample
from legaldb.bulk import no_progress
from legaldb.models import Law
from legaldb.search import search
from tests.annotator.actions import SOURCE, TARGET, act, answer, export, exported, gold, mark, preannotate, undo

SAMPLE_SOURCE, SAMPLE_TARGET = "599AC0000000901#a8-p1", "599CO0000000902#a3"


@pytest.fixture(autouse=True)
def both(laws):
    load_sample()
    preannotate()


def test_candidates_never_cross_between_the_sample_and_real_law():
    pairs = {
        (source[:3], candidate["address"][:3])
        for source, candidates in Suggestion.objects.values_list("task__source", "candidates")
        for candidate in candidates
    }
    assert pairs == {("598", "598"), ("599", "599")}


def test_search_and_task_lists_show_the_sample_only_when_asked(api):
    for sample, prefix in ((False, "598"), (True, "599")):
        for query in ("探照灯", "星空環境保全法施行令3条"):
            hits = api.get("/api/search/", {"q": query, "sample": sample}).json()
            assert {hit["address"][:3] for hit in hits} == {prefix}
        assert {task["source"][:3] for task in api.get("/api/tasks/", {"sample": sample}).json()["results"]} == {prefix}
    assert api.get("/api/search/", {"q": SAMPLE_TARGET}).json() == []


@pytest.mark.parametrize(("source", "target"), [(SOURCE, SAMPLE_TARGET), (SAMPLE_SOURCE, TARGET)])
def test_an_answer_cannot_cross_either(aoki, source, target):
    with pytest.raises(RefusedError, match="no provision"):
        answer(aoki, source, targets=[target])


def test_real_exports_leave_the_sample_out(aoki):
    answer(aoki)
    answer(aoki, SAMPLE_SOURCE, targets=[SAMPLE_TARGET])
    assert [line["source"] for line in exported()] == [SOURCE]
    assert [line["source"] for line in exported(sample=True)] == [SAMPLE_SOURCE]
    assert b"599AC" not in export("csv")


def test_real_work_comes_before_the_sample(aoki):
    assert not queue.claim_next(aoki.id, Scope()).law.sample


def test_one_click_removes_it_for_good_with_all_that_was_done_on_it(admin_client, aoki):
    kept = answer(aoki)
    act(aoki, Action.ANSWER, SAMPLE_SOURCE)
    answer(aoki, "599AC0000000901#a5-p1", "outside", outside=[{"title": "架空の告示"}])
    mark(aoki, "599AC0000000901#a4-p1", "政府")
    undo(aoki)
    assert admin_client.post("/sample/remove/").status_code == 302
    assert search("探照灯", sample=True) == []
    jobs.refresh(no_progress)
    assert not Law.objects.filter(sample=True).exists()
    assert not Task.objects.filter(source__startswith="599").exists()
    assert (Decision.objects.get(), Link.objects.get().address, OutsideTarget.objects.count()) == (kept, TARGET, 0)
    assert gold() == [(SOURCE, "政令", [TARGET], "current")]
