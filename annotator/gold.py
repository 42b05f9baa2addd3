"""Which decisions are gold."""

from annotator.amendments import follow_amendments
from annotator.models import Task, TaskQuerySet


def gold_tasks(kind: str, sample: bool = False, law_id: str = "") -> TaskQuerySet:
    """Answered tasks, each with a status that is true now. The sample is exported alone or not at all."""
    follow_amendments()
    tasks = Task.objects.filter(kind=kind, gold__isnull=False, law__sample=sample)
    return tasks.filter(law=law_id.upper()) if law_id else tasks
