from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotator import queue
from annotator.errors import ConflictError
from annotator.models import Action, Queue, State, Task
from annotator.queue import Scope
from tests.annotator.actions import ANSWERS, SOURCE, act, answer, import_gold, preannotate, task_at, undo
from tests.laws import ACT, ORDER, ORDINANCE

pytestmark = pytest.mark.usefixtures("suggested")


def leave_only(*sources):
    Task.objects.exclude(source__in=sources).delete()


def test_the_queue_gives_acts_first_in_reading_order_without_amending_supplements(aoki):
    given = []
    while task := queue.claim_next(aoki.id, Scope()):
        given.append(task)
        Task.objects.filter(id=task.id).update(state=State.DONE)
    places = [((ACT, ORDER, ORDINANCE).index(task.law_id), task.position, task.start) for task in given]
    assert places == sorted(places)
    assert [task.source for task in Task.objects.filter(state=State.OPEN)] == [f"{ACT}#s598_AC950-p2"]
    assert queue.claim_next(aoki.id, Scope(Queue.AMENDING)).source == f"{ACT}#s598_AC950-p2"


def test_within_a_law_work_goes_on_from_the_last_keyword_and_then_wraps(aoki):
    leave_only(f"{ACT}#a6-p3", SOURCE, f"{ACT}#a19-p1")
    scope = Scope(law_id=ACT)
    assert queue.claim_next(aoki.id, scope, after=answer(aoki).task).source == f"{ACT}#a19-p1"
    assert queue.claim_next(aoki.id, scope, after=answer(aoki, f"{ACT}#a19-p1").task).source == f"{ACT}#a6-p3"


def test_skipped_tasks_come_round_last_and_in_turn(aoki):
    leave_only(SOURCE, f"{ACT}#a19-p1")
    given = []
    for _ in range(4):
        given.append(queue.claim_next(aoki.id, Scope()).source)
        act(aoki, Action.SKIP, given[-1])
    assert given == [SOURCE, f"{ACT}#a19-p1"] * 2


def test_two_people_get_different_tasks_and_a_reload_gives_the_same(aoki, baba):
    first, second = queue.claim_next(aoki.id, Scope()), queue.claim_next(baba.id, Scope())
    assert first != second
    assert (queue.claim_next(baba.id, Scope()), queue.claim_next(aoki.id, Scope())) == (second, first)


def test_a_held_task_can_be_read_but_not_taken_or_decided(aoki, baba):
    queue.claim(aoki.id, task_at().id)
    assert queue.claim(baba.id, task_at().id).leased_to == aoki
    with pytest.raises(ConflictError, match="Someone else is working"):
        answer(baba)


def test_a_person_holds_one_task_at_a_time(aoki):
    queue.claim_next(aoki.id, Scope())
    queue.claim(aoki.id, task_at().id)
    assert Task.objects.get(leased_to=aoki) == task_at()


def test_an_abandoned_task_goes_to_the_next_person(aoki, baba):
    task = queue.claim_next(aoki.id, Scope())
    Task.objects.filter(id=task.id).update(leased_until=timezone.now() - timedelta(seconds=1))
    assert queue.claim_next(baba.id, Scope()) == task


def test_all_done_does_not_show_while_a_task_is_only_leased(page, baba):
    leave_only(SOURCE)
    queue.claim_next(baba.id, Scope())
    assert "All done" not in page.get("/annotate/").text
    answer(baba)
    assert "All done" in page.get("/annotate/").text


def test_save_and_next_takes_the_same_queries_in_a_larger_project(page, aoki):
    def count():
        task = task_at()
        with CaptureQueriesContext(connection) as queries:
            response = page.post(f"/annotate/decide/?law={ACT}", {"task": task.id}, headers={"HX-Request": "true"})
        assert response.context["task"].source == f"{ACT}#a8-p2"
        total = len(queries)
        undo(aoki)
        return total

    small = count()
    import_gold(b"\n".join(line for line in ANSWERS.splitlines() if b"#a8-p" not in line[:40]))
    preannotate()
    fields = Task.objects.filter(law=ORDER).values().first() | {"id": None, "gold_id": None, "latest_id": None}
    Task.objects.bulk_create(Task(**fields | {"source": f"{ORDER}#x{n}", "state": State.OPEN}) for n in range(500))
    assert count() == small


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL rightly scans a table this small")
@pytest.mark.parametrize("scope", ["", f"?law={ACT}"])
def test_save_and_next_scans_no_table_that_grows(page, scope):
    task = task_at()
    with CaptureQueriesContext(connection) as queries:
        assert page.post(f"/annotate/decide/{scope}", {"task": task.id}).status_code == 200
    with connection.cursor() as cursor:
        plans = [row[-1] for query in list(queries) for row in cursor.execute("EXPLAIN QUERY PLAN " + query["sql"])]
    assert any("annotator_task" in plan for plan in plans)
    assert [plan for plan in plans if plan.startswith(("SCAN annotator", "SCAN legaldb", "SCAN delegation"))] == []
