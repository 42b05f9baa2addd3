"""Real threads on real connections."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction

from annotator import decisions, queue
from annotator.errors import RefusedError
from annotator.models import Action, Decision, Queue, State, Task
from annotator.queue import Scope
from tests.annotator.actions import NO_KEYWORD, answer, by, gold_line, import_gold, json_lines, mark, task_at

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("suggested")]


@pytest.fixture
def people(db):
    return [User.objects.create_user(f"user{number}") for number in range(4)]


def at_once(calls):
    """Each call's result, or None where it was refused."""
    barrier = threading.Barrier(len(calls))

    def run(call):
        try:
            connection.ensure_connection()
            barrier.wait(30)
            return call()
        except RefusedError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def test_people_who_empty_the_queue_together_decide_each_task_once(people):
    def work(user):
        while task := queue.claim_next(user.id, Scope()):
            with transaction.atomic():
                decisions.decide(by(user), task.id, Action.ANSWER, latest=task.latest_id)
        return True

    assert all(at_once([partial(work, user) for user in people]))
    tasks = Task.objects.filter(queue=Queue.MAIN)
    assert {task.state for task in tasks} == {State.DONE}
    assert Decision.objects.count() == tasks.count()


def test_twin_requests_make_one_decision(aoki):
    results = at_once([partial(decisions.decide, by(aoki, uuid4()), task_at().id, Action.ANSWER)] * 4)
    assert results == [Decision.objects.get()] * 4


def test_of_people_who_answer_one_task_together_one_wins(people):
    results = at_once([partial(decisions.decide, by(user), task_at().id, Action.ANSWER) for user in people])
    assert list(filter(None, results)) == [Decision.objects.get()]


def test_people_who_add_one_keyword_together_make_one_task(people):
    results = at_once([partial(mark, user, NO_KEYWORD, "政府") for user in people])
    assert [decision.task for decision in results if decision] == [Task.objects.get(source=NO_KEYWORD)]


def test_a_long_gold_import_lets_annotators_save(aoki):
    content = json_lines(*[gold_line(NO_KEYWORD, keyword="政府", targets=[], verdict=v) for v in ("local", "outside")])

    def save_meanwhile():
        while not Decision.objects.exists():
            time.sleep(0.01)
        return answer(aoki)

    _, saved = at_once([partial(import_gold, content * 300), save_meanwhile])
    assert Decision.objects.filter(id__gt=saved.id).exists()
