"""The annotation screen. Each action answers with the next screen, and only once it is committed."""

from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET, require_POST

from annotator import decisions, queue
from annotator.forms import DecisionForm, RequestForm, ScopeForm, scope_of, submit
from annotator.kinds import kinds
from annotator.models import UNFINISHED, Action, Decision, Job, Queue, State, Task
from annotator.queue import Scope
from annotator.views.requests import acting, refusals_as_text, signed_in, validated
from legaldb.models import Law


@require_GET
@ensure_csrf_cookie
@refusals_as_text
def annotate(request: HttpRequest, task_id: int | None = None) -> HttpResponse:
    user = signed_in(request)
    if task_id is None:
        return screen_response(request, queue.claim_next(user.id, _scope(request)))
    get_object_or_404(Task.objects.exclude(queue=Queue.UNLISTED), id=task_id)
    return screen_response(request, queue.claim(user.id, task_id))


@require_POST
@refusals_as_text
def decide(request: HttpRequest) -> HttpResponse:
    form, scope = validated(DecisionForm, request), _scope(request)
    actor = acting(request, form)
    with transaction.atomic():  # one commit, and so one wait for the disk
        decision = submit(actor, form)
        task = queue.claim_next(actor.user.id, scope, after=decision.task)
    return screen_response(request, task, last=decision)


@require_POST
@refusals_as_text
def undo(request: HttpRequest) -> HttpResponse:
    actor, scope = acting(request, validated(RequestForm, request)), _scope(request)
    with transaction.atomic():
        decision = decisions.undo(actor)
        task: Task | None = decision.task
        if decision.task.state == State.RETIRED:  # an added keyword was taken back: stay in its provision
            task = Task.objects.listed().filter(source=decision.task.source, state=State.OPEN).order_by("start").first()
        task = queue.claim(actor.user.id, task.id) if task else queue.claim_next(actor.user.id, scope)
    return screen_response(request, task, last=decision)


def _scope(request: HttpRequest) -> Scope:
    return scope_of(validated(ScopeForm, request, query=True))


def screen_response(request: HttpRequest, task: Task | None, last: Decision | None = None) -> HttpResponse:
    scope = _scope(request)
    query = urlencode({"law": scope.law_id, "queue": scope.queue} if scope.law_id else {"queue": scope.queue})
    context: dict[str, Any] = {
        "scope": scope,
        "query": query,
        "request_id": uuid4(),
        "last": last and _summary(last),
        "task": task,
    }
    if task and task.state != State.RETIRED:
        kind = kinds()[task.kind]
        history = task.decisions.order_by("-id")[:20] if task.latest_id else []
        context |= kind.screen(task) | {
            "panes": kind.template,
            "tally": queue.tally(Scope(task.queue, task.law_id).tasks()),
            "held": task.held_by_another(signed_in(request).id),
            "history": [(decision, kind.describe(decision.answer) if decision.answer else "") for decision in history],
        }
    elif not task:
        tally = queue.tally(scope.tasks())
        may_grow = not (scope.law_id and tally.total)  # a law's keywords all arrive together
        context |= {
            "tally": tally,
            "law": Law.objects.filter(id=scope.law_id).first(),
            "amending": queue.tally(Scope(Queue.AMENDING, scope.law_id).tasks()) if scope.queue == Queue.MAIN else None,
            "working": may_grow and Job.objects.filter(state__in=UNFINISHED, training=False).exists(),
        }
    response = render(
        request, "annotate/screen.html" if request.headers.get("HX-Request") else "annotate/page.html", context
    )
    response["HX-Replace-Url"] = f"{reverse('annotate', args=[task.id] if task else [])}?{query}"
    return response


def _summary(decision: Decision) -> dict[str, str]:
    answer = kinds()[decision.task.kind].describe(decision.answer) if decision.answer else ""
    return {
        "action": decision.action,
        "label": str(Action(decision.action).label),
        "quote": decision.task.quote,
        "answer": answer,
    }
