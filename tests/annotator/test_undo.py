from uuid import uuid4

import pytest

from annotator import decisions
from annotator.errors import ConflictError, RefusedError
from annotator.models import Action, Decision, State, Task
from tests.annotator.actions import (
    ANSWERS,
    NO_KEYWORD,
    SOURCE,
    SOURCE_REWORDED,
    TARGET,
    TARGET_REWORDED,
    act,
    answer,
    by,
    gold,
    import_gold,
    mark,
    task_at,
    undo,
)
from tests.laws import ACT

pytestmark = pytest.mark.usefixtures("suggested")
OTHER = f"{ACT}#a19-p1"


def test_undo_walks_back_through_every_step_and_the_log_keeps_them(aoki):
    steps = [
        lambda: act(aoki, Action.SKIP),
        lambda: answer(aoki),
        lambda: answer(aoki, OTHER, "unexercised"),
        lambda: act(aoki, Action.FLAG, comment="要確認"),
        lambda: answer(aoki),
        lambda: mark(aoki, SOURCE, "政令で定め"),
        lambda: mark(aoki, NO_KEYWORD, "政府"),
        lambda: answer(aoki, NO_KEYWORD, "not_keyword"),
    ]

    def snapshot():
        return gold(), list(Task.objects.live().order_by("id").values())

    before = []
    for step in steps:
        before.append(snapshot())
        step()
    for expected in reversed(before):
        undo(aoki)
        assert snapshot() == expected
    assert Decision.objects.count() == 2 * len(steps)
    with pytest.raises(RefusedError, match="nothing to undo"):
        undo(aoki)


def test_a_keyword_taken_back_can_be_added_again(aoki):
    mark(aoki, NO_KEYWORD, "政府")
    undo(aoki)
    assert mark(aoki, NO_KEYWORD, "政府").task == task_at(NO_KEYWORD)


def test_an_undo_sent_twice_takes_back_one_decision(aoki):
    answer(aoki)
    answer(aoki, OTHER, "unexercised")
    request = by(aoki, uuid4())
    assert decisions.undo(request) == decisions.undo(request)
    assert gold() == [(SOURCE, "政令", [TARGET], "current")]


def test_undo_never_takes_back_another_persons_work(aoki, baba):
    answer(aoki)
    answer(baba, verdict="unexercised")
    with pytest.raises(ConflictError, match="Someone else"):
        undo(aoki)
    undo(baba)
    undo(aoki)
    assert task_at().state == State.OPEN


def test_a_span_cannot_be_moved_back_onto_a_newer_keyword(aoki, baba):
    mark(aoki, SOURCE, "令で")
    mark(baba, SOURCE, "、政")
    with pytest.raises(ConflictError, match="another keyword"):
        undo(aoki)


def test_undo_leaves_an_imported_file_alone(aoki):
    import_gold(ANSWERS, aoki)
    with pytest.raises(RefusedError, match="nothing to undo"):
        undo(aoki)


def test_undo_does_not_revive_a_task_on_replaced_text(aoki, amend):
    answer(aoki)
    amend(*SOURCE_REWORDED, follow=False)
    with pytest.raises(ConflictError, match="amended"):
        undo(aoki)
    assert gold() == [(SOURCE, "政令", [TARGET], "source_changed")]


@pytest.mark.parametrize(
    "details", [{"action": Action.SKIP}, {"action": Action.ANSWER, "answer": {"verdict": "unexercised"}}]
)
def test_an_answer_that_undo_brings_back_is_checked_against_amendments(aoki, amend, details):
    answer(aoki)
    act(aoki, **details)
    amend(*TARGET_REWORDED)
    task = undo(aoki).task
    assert (task.state, task.status) == (State.OPEN, "target_changed")
    assert gold() == [(SOURCE, "政令", [TARGET], "target_changed")]
