from uuid import uuid4

import pytest

from annotator import decisions
from annotator.delegation.models import OutsideTarget
from annotator.errors import ConflictError, RefusedError
from annotator.models import Action, Decision, State
from tests.annotator.actions import SOURCE, TARGET, act, answer, by, exported, gold, mark, span, task_at, undo
from tests.laws import ACT, ORDER, ORDINANCE

pytestmark = pytest.mark.usefixtures("suggested")


def test_accepting_saves_the_suggestion_and_names_it(aoki):
    shown = task_at().suggestion()
    decision = act(aoki, Action.ANSWER, shown=shown.id)
    assert (decision.shown, decision.author, task_at().state) == (shown, "aoki", State.DONE)
    assert gold() == [(SOURCE, "政令", [TARGET], "current")]


def test_a_correction_replaces_the_gold_and_the_log_keeps_both(aoki, baba):
    answer(aoki)
    answer(baba, targets=[f"{ORDER}#a5-p2", ORDINANCE])
    assert gold() == [(SOURCE, "政令", [f"{ORDER}#a5-p2", ORDINANCE], "current")]
    assert [decision.author for decision in Decision.objects.order_by("id")] == ["aoki", "baba"]


def test_an_article_with_one_paragraph_is_stored_as_the_article_once(aoki):
    assert answer(aoki, targets=[f"{TARGET}-p1", TARGET.lower()]).answer["targets"] == [TARGET]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"verdict": "perhaps"}, "verdict: "),
        ({"verdict": "targets"}, "at least one target"),
        ({"verdict": "unexercised", "targets": [TARGET]}, "takes no targets"),
        ({"verdict": "not_keyword", "outside": [{"title": "告示"}]}, "takes no targets"),
        ({"verdict": "targets", "targets": [f"{ORDER}#a99"]}, "no provision"),
        ({"verdict": "targets", "targets": [f"{ACT}#a9"]}, "its own law"),
        ({"verdict": "outside", "outside": [{"url": "https://example.jp/"}]}, "title or its number"),
        ({"verdict": "outside", "outside": [{"title": "告示", "url": "javascript:alert(1)"}]}, "url: "),
        ({"verdict": "local", "evidence": [{"address": SOURCE, "start": 0, "end": 2, "quote": "政令"}]}, "not at that"),
        (
            {"verdict": "local", "evidence": [{"address": f"{TARGET}-p1", "start": 0, "end": 1, "quote": "法"}]},
            "must lie",
        ),
    ],
)
def test_a_wrong_answer_is_refused_and_nothing_is_saved(aoki, given, message):
    with pytest.raises(RefusedError, match=message):
        act(aoki, Action.ANSWER, answer=given)
    assert (task_at().state, Decision.objects.count(), OutsideTarget.objects.count()) == (State.OPEN, 0, 0)


def test_a_suggestion_for_another_task_or_span_cannot_be_accepted(aoki):
    with pytest.raises(ConflictError):
        act(aoki, Action.ANSWER, shown=task_at(f"{ACT}#a19-p1").suggestion().id)
    old = task_at().suggestion()
    mark(aoki, SOURCE, "政令で")
    with pytest.raises(ConflictError):
        act(aoki, Action.ANSWER, shown=old.id)


def test_an_outside_target_is_kept_once_for_reuse(aoki):
    notice = {"title": "星空の基準", "number": "環境省告示第一号", "url": "https://example.jp/1"}
    answer(aoki, f"{ACT}#a5-p1", "outside", outside=[notice])
    answer(aoki, f"{ACT}#a15-p2", "outside", outside=[notice])
    assert list(OutsideTarget.objects.values("title", "number", "url")) == [notice]


def test_marked_evidence_is_exported(aoki):
    evidence = {"type": "marked", "address": f"{TARGET}-p1", **span(f"{TARGET}-p1", "三十日")}
    answer(aoki, targets=[TARGET], evidence=[evidence])
    assert exported()[0]["keywords"][0]["evidence"] == [evidence]


def test_a_flag_needs_a_comment_and_withdraws_the_gold(aoki):
    answer(aoki)
    with pytest.raises(RefusedError, match="comment"):
        act(aoki, Action.FLAG, comment="　")
    act(aoki, Action.FLAG, comment="要確認")
    assert (task_at().state, gold()) == (State.FLAGGED, [])


def test_skipping_makes_no_gold_and_unmakes_none(aoki):
    act(aoki, Action.SKIP)
    assert (task_at().state, gold()) == (State.SKIPPED, [])
    answer(aoki)
    act(aoki, Action.SKIP)
    assert (task_at().state, len(gold())) == (State.DONE, 1)


def test_an_answer_from_a_stale_screen_is_refused(aoki, baba):
    answer(aoki)
    with pytest.raises(ConflictError, match="since you opened it"):
        decisions.decide(by(baba), task_at().id, Action.ANSWER, answer={"verdict": "unexercised"}, latest=None)
    assert gold()[0][2] == [TARGET]


def test_a_request_sent_twice_makes_one_decision(aoki):
    request = by(aoki, uuid4())
    first, second = (decisions.decide(request, task_at().id, Action.ANSWER) for _ in range(2))
    assert first == second == Decision.objects.get()


def test_a_request_id_cannot_stand_for_another_answer_or_person(aoki, baba):
    request_id = uuid4()
    decisions.decide(by(aoki, request_id), task_at().id, Action.ANSWER)
    with pytest.raises(ConflictError, match="earlier attempt"):
        decisions.decide(by(aoki, request_id), task_at().id, Action.ANSWER, answer={"verdict": "unexercised"})
    with pytest.raises(ConflictError, match="earlier attempt"):
        decisions.decide(by(baba, request_id), task_at().id, Action.ANSWER)


def test_a_late_copy_of_an_undone_request_does_not_redo_it(aoki):
    request = by(aoki, uuid4())
    decisions.decide(request, task_at().id, Action.ANSWER)
    undo(aoki)
    decisions.decide(request, task_at().id, Action.ANSWER)
    assert gold() == []
