"""The two panes of the delegation screen."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import orjson
from django.urls import reverse

from annotator.delegation.answers import KIND_LABELS, VERDICT_LABELS
from annotator.delegation.cards import Card, Line, make_card, reason
from annotator.marking import Mark, marked
from annotator.models import State, Task
from legaldb import addresses
from legaldb.store import Passage, find_passages
from legaldb.values import Level, Provision
from ml.delegation.keywords import guess_kind
from ml.delegation.verdicts import Verdict

_AROUND = 30  # provisions shown on each side of the keyword's, in a very long article
_VERDICT_KEYS = {
    Verdict.UNEXERCISED: "N",
    Verdict.NOT_IMPORTED: "M",
    Verdict.LOCAL: "L",
    Verdict.OUTSIDE: "O",
    Verdict.NOT_KEYWORD: "X",
}


def context(task: Task) -> dict[str, Any]:
    suggestion = task.suggestion()
    fallback = {"verdict": Verdict.TARGETS, "kind": guess_kind(task.quote), "targets": []}
    # A decision made earlier is what shows, even one that an amendment has reopened.
    answer = task.gold.answer if task.gold else suggestion.answer if suggestion else fallback
    ranked = {candidate["address"]: candidate for candidate in (suggestion.candidates if suggestion else [])}
    wanted = list(dict.fromkeys([*answer["targets"], *ranked]))
    article_address = _article_of(task.source)
    passages = find_passages([task.source, article_address, *wanted])
    cards = [_card(passages[address], ranked.get(address, {}), answer) for address in wanted if address in passages]
    own_evidence = [
        span | {"label": reason(span)} for span in answer.get("evidence", []) if span["address"].startswith(task.law_id)
    ]
    return {
        "suggestion": suggestion,
        "confidence": suggestion and f"{min(suggestion.confidence, 0.99):.0%}",
        "source": passages[task.source],
        "lines": _source_lines(task, passages[article_address]),
        "cards": cards,
        "keyword_kind": answer["kind"],
        "kind_label": KIND_LABELS[answer["kind"]],
        "verdict": answer["verdict"],
        "verdicts": [(verdict.value, key, VERDICT_LABELS[verdict]) for verdict, key in _VERDICT_KEYS.items()],
        "unspecified": VERDICT_LABELS[Verdict.UNSPECIFIED],
        "outside_json": orjson.dumps(answer.get("outside", [])).decode(),
        "evidence_json": orjson.dumps(own_evidence).decode(),
    }


def _card(passage: Passage, candidate: dict[str, Any], answer: dict[str, Any]) -> Card:
    picked = passage.address in answer["targets"]
    card = make_card(
        passage,
        answer["evidence"] if picked and "seen" in answer and answer["evidence"] else candidate.get("evidence", []),
    )
    card.score, card.picked = candidate.get("score"), picked
    return card


def _article_of(source: str) -> str:
    law_id, path = addresses.split(source)
    while path.rpartition("-")[2].startswith(("p", "i")) and "-" in path:
        path = addresses.parent(path)
    return addresses.join(law_id, path)


def _source_lines(task: Task, article: Passage) -> list[Line]:
    at = task.position - article.position
    provisions = [
        provision
        for count, provision in enumerate(article.subtree())
        if provision.level in (Level.PARAGRAPH, Level.ITEM)
        and (abs(count - at) <= _AROUND or addresses.contains(provision.path, addresses.split(task.source)[1]))
    ]
    tasks = Task.objects.listed().filter(source__in=[addresses.join(task.law_id, p.path) for p in provisions])
    return keyword_lines(task.law_id, provisions, tasks, task.id)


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
    return [Line(address, p.level, p.number, marked(p.text, marks.get(address, ()))) for address, p in addressed]
