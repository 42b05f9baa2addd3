"""One transactional function for each thing that an annotator can do, whether by page, API or command."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

import orjson
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from annotator.amendments import is_current
from annotator.errors import ConflictError, RefusedError
from annotator.kinds import Answer, kinds
from annotator.models import Action, Decision, Origin, State, Status, Task, TaskQuerySet
from legaldb.store import text_digest

_UNDOABLE = ("state", "status", "gold_id", "latest_id", "start", "end", "quote")
_STATES = {Action.ANSWER: State.DONE, Action.SKIP: State.SKIPPED, Action.FLAG: State.FLAGGED}


@dataclass(frozen=True)
class Request:
    """Who is asking, and the id under which their client may send the same thing again."""

    user: User
    origin: Origin
    id: UUID | None = None

    def replay(self, *asked: object) -> tuple[Decision | None, dict[str, Any]]:
        """The decision that this request has already made, if any; and the fields that record the request."""
        # Locking the user's row makes a twin request wait, and then find the first one's decision.
        User.objects.select_for_update(no_key=True).filter(id=self.user.id).values_list("id").first()
        digest = text_digest(orjson.dumps([self.user.id, *asked], option=orjson.OPT_SORT_KEYS).decode())
        earlier = Decision.objects.filter(request_id=self.id).first() if self.id else None
        if earlier and earlier.request_digest != digest:
            raise ConflictError(_("An earlier attempt was saved after all, with another answer. Reload to see it."))
        fields = {"user": self.user, "author": self.user.username, "origin": self.origin}
        return earlier, fields | {"request_id": self.id, "request_digest": digest}


@transaction.atomic
def decide(
    request: Request,
    task_id: int,
    action: Action,
    *,
    answer: Answer | None = None,
    comment: str = "",
    shown: int | None = None,
    latest: int | None = None,
    seconds: float | None = None,
) -> Decision:
    """Answer, skip or flag a task. `shown` is the suggestion and `latest` the decision that the annotator saw."""
    earlier, fields = request.replay(task_id, action, answer, comment)
    if earlier:
        return earlier
    task = lock_task(task_id, request.user)
    if task.latest_id != latest:
        raise ConflictError(_("This keyword has been decided since you opened it. Reload to see the decision."))
    if action == Action.FLAG and not comment.strip():
        raise RefusedError(_("Say in a comment why you are flagging it."))
    suggestion = task.suggestions.filter(id=shown, start=task.start, end=task.end).first() if shown else None
    changes: dict[str, Any] = {"state": _STATES[action]}
    stored = None
    if action == Action.ANSWER:
        if answer is None:  # accepting: what was shown or, if the client names nothing, the newest
            if not (suggestion := suggestion if shown else task.suggestion()):
                raise ConflictError(_("That suggestion is no longer there. Fetch the task again, or give an answer."))
            answer = suggestion.answer
        stored = kinds()[task.kind].clean_answer(task, answer)
    elif action == Action.SKIP and task.state in (State.DONE, State.FLAGGED):
        changes = {}  # passing over a settled task leaves it settled
    return record(
        task, action, changes, answer=stored, comment=comment.strip(), shown=suggestion, seconds=seconds, **fields
    )


@transaction.atomic
def undo(request: Request) -> Decision:
    """Take back the user's last decision that still stands. The log keeps both."""
    earlier, fields = request.replay(Action.UNDO)
    if earlier:
        return earlier
    own = (
        Decision.objects.filter(user=request.user, undone_by=None)
        .exclude(action=Action.UNDO)
        .exclude(origin=Origin.IMPORT)
    )
    last = own.order_by("-id").first()
    if not last:
        raise RefusedError(_("There is nothing to undo."))
    task = lock_task(last.task_id, None)
    if task.latest_id != last.id:
        raise ConflictError(_("Someone else has decided this keyword since, so your decision cannot be undone."))
    start, end = last.before["start"], last.before["end"]
    if last.action == Action.RESPAN and overlapping(task.kind, task.source, start, end).exclude(id=task.id).exists():
        raise ConflictError(_("These words are part of another keyword."))
    decision = record(task, Action.UNDO, last.before, undoes=last, **fields)
    if task.gold_id:  # the state that came back may be older than an amendment of the answer's targets
        kinds()[task.kind].follow_amendments()
        task.refresh_from_db()
    return decision


def lock_task(task_id: int, user: User | None) -> Task:
    task = Task.objects.select_for_update(of=["self"]).select_related("law").filter(id=task_id).first()
    if not task or not is_current(task):
        raise ConflictError(_("This keyword is gone: its provision has been amended or removed."))
    if user and task.held_by_another(user.id):
        raise ConflictError(_("Someone else is working on this keyword."))
    return task


def overlapping(kind: str, source: str, start: int, end: int) -> TaskQuerySet:
    return Task.objects.live().filter(kind=kind, source=source, start__lt=end, end__gt=start)


def record(task: Task, action: Action, changes: dict[str, Any], **fields: Any) -> Decision:
    """Append a decision and apply it to its task. The caller holds the transaction and the task's lock."""
    before = {name: getattr(task, name) for name in _UNDOABLE}
    decision = Decision.objects.create(task=task, action=action, before=before, **fields)
    changes = {"latest_id": decision.id} | changes
    if action == Action.ANSWER:
        changes |= {"gold_id": decision.id, "status": Status.CURRENT}
    elif action in (Action.FLAG, Action.RESPAN):  # an answer in doubt, or about other words, is not gold
        changes |= {"gold_id": None, "status": Status.CURRENT}
    for name, value in changes.items():
        setattr(task, name, value)
    task.leased_to_id = task.leased_until = None
    task.save(update_fields=[*changes, "leased_to", "leased_until"])
    if task.gold_id != before["gold_id"] or action == Action.UNDO:
        kinds()[task.kind].gold_changed(task)
    return decision
