import pytest

from annotator import decisions, queue
from annotator.amendments import follow_amendments
from annotator.errors import ConflictError
from annotator.models import Action, State, Task
from annotator.queue import Scope
from legaldb.models import Law
from legaldb.store import find_passage
from tests.annotator.actions import (
    NO_KEYWORD,
    SOURCE,
    SOURCE_REMOVED,
    SOURCE_REWORDED,
    TARGET,
    TARGET_REMOVED,
    TARGET_REWORDED,
    answer,
    by,
    exported,
    gold,
    import_gold,
    json_lines,
    preannotate,
    task_at,
    text_of,
)
from tests.laws import ACT, ORDER

pytestmark = pytest.mark.usefixtures("suggested")


@pytest.mark.parametrize(
    ("amendment", "status", "state"),
    [
        (SOURCE_REWORDED, "source_changed", State.RETIRED),
        (SOURCE_REMOVED, "source_gone", State.RETIRED),
        (TARGET_REWORDED, "target_changed", State.OPEN),
        (TARGET_REMOVED, "target_gone", State.OPEN),
    ],
)
def test_a_decision_on_replaced_text_is_kept_but_not_done(aoki, amend, amendment, status, state):
    task, old_text = answer(aoki).task, text_of(SOURCE)
    amend(*amendment, follow=False)  # an export must be right even if nothing has followed the import yet
    assert gold() == [(SOURCE, "政令", [TARGET], status)]
    (line,) = exported()
    assert (line["text"], line["complete"]) == (old_text, False)
    assert old_text.startswith("政令", line["keywords"][0]["start"])
    assert (Task.objects.get(id=task.id).state, queue.tally(Scope().tasks()).done) == (state, 0)


def test_a_reworded_provision_is_asked_again_and_both_answers_are_exported(aoki, amend):
    old = answer(aoki).task
    amend(*SOURCE_REWORDED)
    preannotate()
    assert (task_at().state, task_at().start) == (State.OPEN, old.start + len("の区域"))
    answer(aoki)
    assert [status for *_, status in gold()] == ["source_changed", "current"]


def test_a_decision_on_unchanged_text_is_carried_to_its_new_position(aoki, amend):
    old = answer(aoki).task
    inserted = '<Article Num="6_2"><ArticleTitle>第六条の二</ArticleTitle></Article>'
    amend(ACT, '<Article Num="7">', inserted + '<Article Num="7">')
    amend(ORDER, "委員二十人", "委員三十人")
    preannotate()
    assert (task_at(), task_at().state) == (old, State.DONE)
    assert old.position < task_at().position == find_passage(SOURCE).position
    assert gold() == [(SOURCE, "政令", [TARGET], "current")]


@pytest.mark.parametrize(("target", "status"), [(f"{ORDER}#a4", "target_changed"), (ORDER, "current")])
def test_an_article_changes_with_its_items_but_a_whole_law_stays_the_same(aoki, amend, target, status):
    answer(aoki, targets=[target])
    amend(ORDER, "口径五十センチ", "口径六十センチ")
    assert gold() == [(SOURCE, "政令", [target], status)]


def test_confirming_an_amended_target_makes_it_current(aoki, amend):
    answer(aoki)
    amend(*TARGET_REWORDED)
    answer(aoki)
    assert gold() == [(SOURCE, "政令", [TARGET], "current")]


def test_a_target_amended_back_needs_no_second_look(aoki, amend):
    answer(aoki)
    amend(*TARGET_REWORDED)
    amend(ORDER, "委員二十人", "委員三十人", day="20220401")
    assert (task_at().state, task_at().status) == (State.DONE, "current")


def test_text_replaced_under_an_open_screen_is_neither_saved_nor_served(aoki, amend):
    Task.objects.exclude(source=SOURCE).delete()
    task = queue.claim_next(aoki.id, Scope())
    amend(*SOURCE_REWORDED, follow=False)
    with pytest.raises(ConflictError, match="amended"):
        decisions.decide(by(aoki), task.id, Action.ANSWER)
    assert queue.claim_next(aoki.id, Scope()) is None


@pytest.mark.parametrize(("law_id", "status"), [(ACT, "source_gone"), (ORDER, "target_gone")])
def test_a_law_left_without_a_text_takes_its_decisions_out_of_force(aoki, law_id, status):
    answer(aoki)
    Law.objects.filter(id=law_id).update(current=None)
    assert gold() == [(SOURCE, "政令", [TARGET], status)]


def test_a_provision_recorded_as_having_no_keyword_says_when_it_is_amended(amend):
    import_gold(json_lines({"source": NO_KEYWORD, "keywords": []}))
    assert exported()[0]["status"] == "current"
    amend(ACT, "政府は、星空環境の", "政府は、政令で定めるところにより、星空環境の")
    assert exported()[0]["status"] == "source_changed"


def test_following_amendments_again_only_looks(aoki, amend, django_assert_num_queries):
    answer(aoki)
    amend(*TARGET_REMOVED)
    amend(ACT, "良好な星空環境", "優れた星空環境")
    with django_assert_num_queries(2):
        follow_amendments()
