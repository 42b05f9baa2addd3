"""Hands out tasks. A lease keeps two people from getting the same one."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from annotator.amendments import is_current
from annotator.models import Queue, State, Task, TaskQuerySet


@dataclass(frozen=True)
class Scope:
    """What an annotator is working through: one queue, in all laws or in one."""

    queue: str = Queue.MAIN.value
    law_id: str = ""

    def tasks(self) -> TaskQuerySet:
        tasks = Task.objects.filter(queue=self.queue)
        return tasks.filter(law=self.law_id) if self.law_id else tasks


@transaction.atomic
def claim_next(user_id: int, scope: Scope, after: Task | None = None) -> Task | None:
    """Lease the next open task, going on from `after` within a law. Skipped tasks come round once the rest are done."""
    free = scope.tasks().free_for(user_id).select_for_update(skip_locked=True, of=["self"])
    order = ("position", "start") if scope.law_id else ("tier", "-law", "position", "start")
    open_tasks = free.filter(state=State.OPEN).order_by(*order)
    choices = [open_tasks, free.filter(state=State.SKIPPED).order_by("latest")]
    if after and scope.law_id:
        later = Q(position__gt=after.position) | Q(position=after.position, start__gt=after.start)
        choices.insert(0, open_tasks.filter(later, position__gte=after.position))
    for tasks in choices:
        while task := tasks.first():
            if is_current(task):
                _lease(user_id, task)
                return task
    release(user_id)
    return None


@transaction.atomic
def claim(user_id: int, task_id: int) -> Task:
    """Lease one particular task, unless someone else holds it."""
    task = Task.objects.select_for_update(of=["self"]).get(id=task_id)
    if is_current(task) and not task.held_by_another(user_id):
        _lease(user_id, task)
    return task


def _lease(user_id: int, task: Task) -> None:
    release(user_id)
    task.leased_to_id, task.leased_until = user_id, timezone.now() + timedelta(seconds=settings.ININ_LEASE_SECONDS)
    task.save(update_fields=["leased_to", "leased_until"])


def release(user_id: int) -> None:
    Task.objects.filter(leased_to=user_id).update(leased_to=None, leased_until=None)


@dataclass
class Tally:
    open: int = 0
    skipped: int = 0
    flagged: int = 0
    done: int = 0

    @property
    def waiting(self) -> int:
        return self.open + self.skipped

    @property
    def total(self) -> int:
        return self.waiting + self.flagged + self.done


def tally(tasks: TaskQuerySet) -> Tally:
    counts = dict(tasks.order_by().values_list("state").annotate(count=Count("*")))
    counts.pop(State.RETIRED, None)
    return Tally(**counts)
