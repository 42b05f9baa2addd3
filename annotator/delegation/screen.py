"""The two panes of the delegation screen."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import orjson
from django.urls import reverse
from django.utils.safestring import SafeString

from annotator.delegation.answers import KIND_LABELS, VERDICT_LABELS
from annotator.delegation.cards import Card, Line, candidate_card, candidates_of, reason, tabulated
from annotator.marking import Mark, marked
from annotator.models import State, Task
from legaldb import addresses
from legaldb.store import Passage, find_passages
from legaldb.values import Level, Provision
from ml.delegation.keywords import guess_kind
from ml.delegation.verdicts import Verdict

_AROUND = 30  # provisions shown on each side of the keyword's, in a very long article
_GAP = Line("", "gap", "⋮", SafeString())
_VERDICT_KEYS = {
    Verdict.UNEXERCISED: "N",
    Verdict.NOT_IMPORTED: "M",
    Verdict.LOCAL: "L",
    Verdict.OUTSIDE: "O",
    Verdict.NOT_KEYWORD: "X",
}


def context(task: Task) -> dict[str, Any]:
    suggestion = task.suggestion()
    fallback: dict[str, Any] = {"verdict": Verdict.TARGETS, "kind": guess_kind(task.quote), "targets": []}
    # A decision made earlier is what shows, even one that an amendment has reopened.
    answer = (task.gold and task.gold.answer) or (suggestion.answer if suggestion else fallback)
    ranked = candidates_of(suggestion)
    wanted = list(dict.fromkeys([*answer["targets"], *ranked]))
    article_address = _article_of(task.source)
    marked_here = [span for span in answer.get("evidence", []) if span["address"].startswith(task.law_id)]
    passages = find_passages([task.source, article_address, *wanted, *(span["address"] for span in marked_here)])
    cards = [_card(task, passages[at], ranked.get(at, {}), answer) for at in wanted if at in passages]
    # Words marked in a neighbouring paragraph may have been amended since, and could not be saved again.
    own_evidence = [
        span | {"label": reason(span)}
        for span in marked_here
        if span["address"] in passages
        and passages[span["address"]].provision.has_span(span["start"], span["end"], span["quote"])
    ]
    return {
        "suggestion": suggestion,
        "confidence": suggestion and f"{min(suggestion.confidence, 0.99):.0%}",
        "source": passages[task.source],
        "lines": _source_lines(task, passages[article_address]),
        "cards": cards,
        "kind_label": KIND_LABELS[answer["kind"]],
        "verdict": answer["verdict"],
        "verdicts": [(verdict.value, key, VERDICT_LABELS[verdict]) for verdict, key in _VERDICT_KEYS.items()],
        "unspecified": VERDICT_LABELS[Verdict.UNSPECIFIED],
        "outside_json": orjson.dumps(answer.get("outside", [])).decode(),
        "evidence_json": orjson.dumps(own_evidence).decode(),
    }


def _card(task: Task, passage: Passage, candidate: dict[str, Any], answer: dict[str, Any]) -> Card:
    picked = passage.address in answer["targets"]
    if picked and task.gold:  # evidence that the annotator dropped stays dropped
        candidate = candidate | {"evidence": answer["evidence"]}
    card = candidate_card(passage, candidate)
    card.picked = picked
    return card


def _article_of(source: str) -> str:
    law_id, path = addresses.split(source)
    while path.rpartition("-")[2].startswith(("p", "i")) and "-" in path:
        path = addresses.parent(path)
    return addresses.join(law_id, path)


def _source_lines(task: Task, article: Passage) -> list[Line]:
    at = task.position - article.position
    own_path = addresses.split(task.source)[1]
    whole = [(count, p) for count, p in enumerate(article.subtree()) if p.level in (Level.PARAGRAPH, Level.ITEM)]
    near = [p for count, p in whole if abs(count - at) <= _AROUND or addresses.contains(p.path, own_path)]
    tasks = Task.objects.listed().filter(source__in=[addresses.join(task.law_id, p.path) for p in near])
    shown = {p.path: line for p, line in zip(near, keyword_lines(task.law_id, near, tasks, task.id), strict=True)}
    return [line for line, _run in groupby(shown.get(p.path, _GAP) for _count, p in whole)]


def keyword_lines(law_id: str, provisions: Iterable[Provision], tasks: Iterable[Task], current: int = 0) -> list[Line]:
    """Provisions with each keyword a link that shows its state."""
    marks: dict[str, list[Mark]] = defaultdict(list)
    url = reverse("annotate")
    for task in tasks:
        if task.id == current:
            marks[task.source].append(Mark(task.start, task.end, "mark", {"id": "keyword"}))
        else:
            attributes = {
                "class": f"keyword {task.state}",
                "href": f"{url}{task.id}/?law={law_id}&queue={task.queue}",
                "title": State(task.state).label,
            }
            marks[task.source].append(Mark(task.start, task.end, "a", attributes | {"draggable": "false"}))
    addressed = ((addresses.join(law_id, provision.path), provision) for provision in provisions)
    return [Line(at, p.level, p.number, tabulated(marked(p.text, marks.get(at, ())))) for at, p in addressed]
