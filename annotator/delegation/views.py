"""What the delegation screen asks for while an annotator works on one keyword."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotator import queue
from annotator.delegation.answers import MAX_TARGETS
from annotator.delegation.cards import candidate_card, candidates_of
from annotator.delegation.corpus import StoredCorpus
from annotator.delegation.forms import KeywordForm
from annotator.delegation.keywords import mark_keyword
from annotator.delegation.models import OutsideTarget
from annotator.errors import RefusedError
from annotator.models import Task
from annotator.views.annotate import screen_response
from annotator.views.requests import acting, refusals_as_text, validated
from legaldb import addresses
from legaldb.navigation import as_target, between, step
from legaldb.search import MAX_QUERY, search
from legaldb.store import Passage, find_passage
from ml.delegation.family import strength
from ml.delegation.instruments import fit


@require_GET
def find_targets(request: HttpRequest, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task, id=task_id)
    query = request.GET.get("q", "")
    orders = [law for law in StoredCorpus(task.law.sample).citing(task.law_id) if strength(law.basis)]
    orders.sort(
        key=lambda law: (not fit(task.quote, law.law_id, law.number) > 1, -strength(law.basis), -law.basis.citations)
    )
    hits = search(query, task.law.sample, [law.law_id for law in orders[:12]], limit=14)
    targets = {target.id: target for target in map(as_target, hits) if target.law_id != task.law_id}
    ranked, words = candidates_of(task.suggestion()), query.split()[:8]
    cards = [candidate_card(target, ranked.get(target.address, {}), words) for target in list(targets.values())[:10]]
    return render(request, "delegation/found.html", {"cards": cards, "query": query.strip()})


@require_GET
@refusals_as_text
def move_target(request: HttpRequest, task_id: int) -> HttpResponse:
    """The card one step from a target, or the cards of a run; with the suggester's evidence where it lies inside."""
    task = get_object_or_404(Task, id=task_id)
    origin, move, other = (
        _passage(request.GET.get("address", "")),
        request.GET.get("move", ""),
        request.GET.get("to", ""),
    )
    if move == "range":
        found = between(origin, _passage(other), MAX_TARGETS)
        if not 0 < len(found) <= MAX_TARGETS:
            raise RefusedError(
                _("A range lies within one law and has at most %(limit)s provisions.") % {"limit": MAX_TARGETS}
            )
    elif target := step(origin, move, other):
        found = [target]
    else:
        return HttpResponse(status=204)
    ranked = candidates_of(task.suggestion())
    cards = [candidate_card(target, ranked.get(target.address) or _inherited(target, ranked)) for target in found]
    return render(request, "delegation/cards.html", {"cards": cards})


def _inherited(target: Passage, ranked: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The citation of the best candidate that has one inside the target. Those further down cite other keywords."""
    for candidate in ranked.values():
        for span in candidate["evidence"]:
            law_id, path = addresses.split(span["address"])
            if span["type"] != "phrase" and law_id == target.law_id and addresses.contains(target.provision.path, path):
                return {"evidence": [span]}
    return {}


def _passage(address: str) -> Passage:
    if passage := find_passage(address):
        return passage
    raise RefusedError(_("There is no provision %(address)s.") % {"address": address})


@require_GET
def find_outside(request: HttpRequest, task_id: int) -> HttpResponse:
    """Notices entered before: those that match what is being typed, or else the most recent."""
    task = get_object_or_404(Task, id=task_id)
    records = OutsideTarget.objects.filter(sample_law__isnull=not task.law.sample)
    for word in request.GET.get("title", "")[:MAX_QUERY].split()[:8]:
        records = records.filter(Q(title__contains=word) | Q(number__contains=word))
    return render(request, "delegation/outside.html", {"records": records.order_by("-id")[:6]})


@require_POST
@refusals_as_text
def add_keyword(request: HttpRequest) -> HttpResponse:
    form = validated(KeywordForm, request)
    actor = acting(request, form)
    decision = mark_keyword(actor, form["source"], form["start"], form["end"], form["quote"])
    return screen_response(request, queue.claim(actor.user.id, decision.task_id), last=decision)
