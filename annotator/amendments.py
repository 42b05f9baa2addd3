"""Keeps tasks true to the text in force: a span never stays on words that have been replaced."""

from django.db import transaction
from django.db.models import F

from annotator.kinds import kinds
from annotator.models import State, Status, Task
from legaldb.models import Law, Provision, provision_id
from legaldb.store import find_passages


def follow_amendments() -> None:
    """Cheap when nothing has changed, and safe to run at any time."""
    behind = Task.objects.live().exclude(version=F("law__current"))
    for law_id in list(behind.order_by().values_list("law", flat=True).distinct()):
        follow_law(law_id)
    for kind in kinds().values():
        kind.follow_amendments()


def is_current(task: Task) -> bool:
    """Whether the task's text is still in force, bringing the task up to date if an import has just passed it."""
    if task.state != State.RETIRED and task.version_id != task.law.current_id:
        follow_law(task.law_id)
        task.refresh_from_db()
    return task.state != State.RETIRED


@transaction.atomic
def follow_law(law_id: str) -> None:
    current = Law.objects.get(id=law_id).current_id
    tasks = list(Task.objects.live().filter(law=law_id).exclude(version=current or 0).select_for_update())
    passages = find_passages(task.source for task in tasks)
    old_texts = {
        version: dict(Provision.objects.of_version(version).values_list("id", "text"))
        for version in {t.version_id for t in tasks}
    }
    for task in tasks:
        passage = passages.get(task.source)
        if (
            passage
            and current
            and passage.provision.text == old_texts[task.version_id][provision_id(task.version_id, task.position)]
        ):
            Task.objects.filter(id=task.id).update(version=current, position=passage.position)
        else:
            status = Status.SOURCE_CHANGED if passage else Status.SOURCE_GONE
            Task.objects.filter(id=task.id).update(
                state=State.RETIRED, status=status, leased_to=None, leased_until=None
            )
