"""Reading a law, with its keywords and their state; and searching all of them."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET

from annotator.amendments import follow_law
from annotator.delegation.cards import make_card
from annotator.delegation.screen import keyword_lines
from annotator.kinds import Answer, kinds
from annotator.models import Queue, Task
from annotator.queue import Scope, tally
from legaldb import addresses
from legaldb.models import Basis, Law, Provision, provision_id
from legaldb.search import search
from legaldb.store import find_passage, provisions_between
from legaldb.values import Level

_PAGE = 500  # provisions, rounded up to a whole article


@require_GET
@ensure_csrf_cookie
def law(request: HttpRequest, law_id: str) -> HttpResponse:
    found = get_object_or_404(Law.objects.in_use().select_related("current"), id=law_id.upper())
    version = found.current_id or 0
    if Task.objects.live().filter(law=found).exclude(version=version).exists():
        follow_law(found.id)
    first = provision_id(version)
    outline = list(
        Provision.objects.of_version(version)
        .exclude(level__in=[Level.PARAGRAPH, Level.ITEM])
        .values_list("id", "level", "path", "number")
    )
    starts = [first]
    for id_, *_rest in outline:
        if id_ - starts[-1] >= _PAGE:
            starts.append(id_)
    wanted = find_passage(f"{found.id}#{request.GET['at']}") if request.GET.get("at") else None
    page = Paginator(starts, 1).get_page(bisect_right(starts, wanted.id) if wanted else request.GET.get("page"))
    start, end = [*starts, provision_id(version + 1)][page.number - 1 : page.number + 1]
    provisions = provisions_between(start, end - 1)
    tasks = list(
        Task.objects.listed()
        .filter(law=found, position__gte=start - first, position__lt=end - first)
        .select_related("gold")
        .order_by("start")
    )
    answers: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for task in tasks:
        if task.gold and task.gold.answer:
            answers[task.source].append(_decided(task, task.gold.answer))
    lines = keyword_lines(found.id, provisions, tasks)
    supplements = [row for row in outline if row[1] == Level.SUPPLEMENT]
    contents = [
        row
        for row in outline
        if not row[2].startswith("s")
        and (row[1] == Level.APPENDIX or (row[1] == Level.DIVISION and row[2].count(".") < 3))
    ]
    closely = Q(by_title=True) | Q(by_enactment=True)
    context = {
        "law": found,
        "page": page,
        "enactment": provisions[0].text.removeprefix(found.title).strip(),
        "at": wanted and wanted.provision.path,
        "rows": [
            (provision, line, answers.get(line.address)) for provision, line in zip(provisions, lines, strict=True)
        ],
        "contents": [
            (path, number, min(path.count("."), 2), bisect_right(starts, id_))
            for id_, _level, path, number in sorted(contents + supplements[:2])
        ],
        "queues": [(name, name.label, tally(Scope(name, found.id).tasks())) for name in (Queue.MAIN, Queue.AMENDING)],
        "above": Law.objects.in_use().filter(id__in=found.bases.filter(closely).values("cited"))[:8],
        "below": Law.objects.filter(id__in=Basis.objects.filter(closely, cited=found.id).values("law")).order_by("id")[
            :60
        ],
    }
    return render(request, "laws/law.html", context)


def _decided(task: Task, answer: Answer) -> dict[str, Any]:
    """Targets become links, and whatever else the answer says follows in words."""
    links = [(*addresses.split(at), name) for at, name in zip(answer["targets"], answer["citations"], strict=True)]
    rest = kinds()[task.kind].describe(answer | {"citations": []}) if answer["outside"] or not links else ""
    return {"task": task, "links": links, "rest": rest}


@require_GET
def search_page(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    only_sample = not Law.objects.real().exists()
    cards = [make_card(passage, words=query.split()[:8]) for passage in search(query, only_sample, limit=30)]
    return render(request, "laws/search.html", {"q": query, "cards": cards})
