"""The home page: the queues, and each law's progress."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_POST

from annotator import sample
from annotator.kinds import kinds
from annotator.models import Job, JobState, Queue, State, Task
from annotator.queue import Scope, Tally, tally
from annotator.views.requests import admins_only
from legaldb.law_numbers import SAMPLE_IDS, instrument_class
from legaldb.models import Law
from legaldb.search import laws_called
from legaldb.store import find_passages

_RANKS = ("act", "cabinet", "ministerial")
_FILTERS = {
    "": gettext_lazy("With keywords"),
    "open": gettext_lazy("Work left"),
    "started": gettext_lazy("Started"),
    "all": gettext_lazy("All laws"),
}
_STATES = {
    "": [State.OPEN, State.SKIPPED, State.FLAGGED, State.DONE],
    "open": [State.OPEN, State.SKIPPED],
    "started": [State.DONE, State.FLAGGED],
}
_TABS = {
    State.FLAGGED.value: State.FLAGGED.label,
    State.SKIPPED.value: State.SKIPPED.label,
    "amended": gettext_lazy("Target amended"),
    State.DONE.value: State.DONE.label,
}


@require_GET
def home(request: HttpRequest) -> HttpResponse:
    query, show = request.GET.get("q", "").strip(), request.GET.get("show", "")
    laws = Law.objects.in_use()
    if show in _STATES and (show or not query):
        laws = laws.filter(Exists(Task.objects.filter(law=OuterRef("id"), queue=Queue.MAIN, state__in=_STATES[show])))
    listed = list((laws_called(query, laws) if query else laws.order_by("-id")).values_list("id", flat=True))
    if not query:
        listed.sort(key=lambda law_id: _RANKS.index(instrument_class(law_id)))
    page = Paginator(listed, 50).get_page(request.GET.get("page"))
    shown = Law.objects.in_bulk(list(page))
    tallies: dict[str, Tally] = defaultdict(Tally)
    for law_id, state, count in (
        Task.objects.live()
        .filter(law__in=shown, queue=Queue.MAIN)
        .values_list("law", "state")
        .annotate(count=Count("*"))
    ):
        setattr(tallies[law_id], state, count)
    context: dict[str, Any] = {
        "page": page,
        "rows": [(shown[law_id], tallies[law_id]) for law_id in page if law_id in shown],
        "q": query,
        "show": show,
    }
    if request.headers.get("HX-Target") == "laws":
        return render(request, "home/laws.html", context)
    context |= {
        "filters": _FILTERS.items(),
        "queues": [(name, name.label, tally(Scope(name).tasks())) for name in (Queue.MAIN, Queue.AMENDING)],
        "real_laws": Law.objects.in_use().real().count(),
        "has_sample": Law.objects.filter(id__in=SAMPLE_IDS).exists(),
        "job": Job.objects.filter(state=JobState.RUNNING, training=False).exclude(stage="").first(),
    }
    return render(request, "home/page.html", context)


@require_GET
def attention(request: HttpRequest) -> HttpResponse:
    """What was flagged, skipped, or reopened by an amendment."""
    state = request.GET["state"] if request.GET.get("state") in _TABS else State.FLAGGED
    tasks = Task.objects.filter(queue__in=[Queue.MAIN, Queue.AMENDING])
    tasks = tasks.filter(state=State.OPEN, gold__isnull=False) if state == "amended" else tasks.filter(state=state)
    page = Paginator(tasks.select_related("law", "latest").order_by("-latest"), 50).get_page(request.GET.get("page"))
    passages = find_passages(task.source for task in page)
    rows = [
        (
            task,
            passages.get(task.source),
            kinds()[task.kind].describe(task.latest.answer) if task.latest and task.latest.answer else "",
        )
        for task in page
    ]
    return render(request, "home/attention.html", {"page": page, "rows": rows, "state": state, "tabs": _TABS.items()})


@require_POST
@admins_only
def remove_sample(request: HttpRequest) -> HttpResponse:
    sample.remove_sample()
    messages.success(request, _("The sample and its annotations have been removed."))
    return redirect("home")
