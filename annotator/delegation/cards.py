"""Provisions as the screen shows them: a card for each candidate, with its evidence marked and named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from annotator.marking import Mark, marked
from legaldb import addresses
from legaldb.store import Passage
from legaldb.values import Level, Provision

_MOST_LINES = 40
_MOST_CHARACTERS = 3000
_LEAD_IN = 24  # characters kept before the evidence in a closed card
Span = dict[str, Any]


@dataclass(slots=True)
class Line:
    address: str
    level: str
    number: str
    html: SafeString


@dataclass(slots=True)
class Card:
    passage: Passage
    lines: list[Line]
    snippet: SafeString
    more: bool
    evidence: list[Span]
    score: float | None = None
    picked: bool = False

    @property
    def percent(self) -> str:
        return "" if self.score is None else f"{self.score:.0%}" if self.score >= 0.005 else "<1%"

    @property
    def evidence_json(self) -> str:
        return orjson.dumps([span | {"label": reason(span)} for span in self.evidence]).decode()


def reason(span: Span) -> str:
    """A piece of evidence in words."""
    quote = span["quote"]
    if span["type"] in ("citation", "enactment"):
        head, bracket, rest = quote.partition("（")
        quote = head + rest.rpartition("）")[2] if "）" in rest or not bracket else head
        quote = quote if len(quote) <= 26 else "…" + quote[-25:]
        pattern = _("Cites %(quote)s") if span["type"] == "citation" else _("Enacted under %(quote)s")
    else:
        quote = quote if len(quote) <= 20 else quote[:19] + "…"
        pattern = _("Shares 「%(quote)s」") if span["type"] == "phrase" else _("Marked 「%(quote)s」")
    return pattern % {"quote": quote}


def make_card(passage: Passage, evidence: Iterable[Span] = (), words: Sequence[str] = ()) -> Card:
    """Evidence that no longer slices to its quote is left out. `words` are a search's, to show where they hit."""
    whole_law = passage.provision.level == Level.LAW
    provisions = passage.subtree(6 if whole_law else 400)
    texts = {addresses.join(passage.law_id, provision.path): provision for provision in provisions if provision.text}
    spans = [
        s for s in evidence if s["address"] in texts and texts[s["address"]].text[s["start"] : s["end"]] == s["quote"]
    ]
    cited = {span["address"] for span in spans}
    shown = [address for count, address in enumerate(texts) if count < _MOST_LINES or address in cited]
    lines = [
        Line(
            address,
            texts[address].level,
            _number(texts[address]),
            marked(texts[address].text[:_MOST_CHARACTERS], _hits(texts[address].text, words)),
        )
        for address in shown
    ]
    more = whole_law or len(shown) < len(texts) or any(len(texts[address].text) > _MOST_CHARACTERS for address in shown)
    address = spans[0]["address"] if spans else next(iter(texts), "")
    text = texts[address].text if texts else ""
    marks = [
        Mark(s["start"], s["end"], "mark", {"class": s["type"]}) for s in spans if s["address"] == address
    ] or _hits(text, words)
    start = max(0, marks[0].start - _LEAD_IN) if marks and marks[0].start > 2 * _LEAD_IN else 0
    if whole_law and "\n" in text:
        start = max(start, text.index("\n") + 1)  # the card already shows the title
    snippet = marked(
        text[start : start + 140], (mark._replace(start=mark.start - start, end=mark.end - start) for mark in marks)
    )
    return Card(
        passage, lines, SafeString("…" + snippet) if start and text[start - 1] != "\n" else snippet, more, spans
    )


def _number(provision: Provision) -> str:
    return provision.number if provision.level in (Level.PARAGRAPH, Level.ITEM) else ""


def _hits(text: str, words: Sequence[str]) -> list[Mark]:
    found = sorted((text.find(word), word) for word in words)
    return [Mark(at, at + len(word), "mark", {"class": "hit"}) for at, word in found if at >= 0]
