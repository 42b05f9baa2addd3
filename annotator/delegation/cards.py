"""Provisions as the screen shows them: a card for each candidate, with its evidence marked and named."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from annotator.marking import Mark, marked
from annotator.models import Suggestion
from legaldb import addresses
from legaldb.store import Passage
from legaldb.values import Level, Provision

_MOST_LINES = 40
_MOST_CHARACTERS = 3000
_LEAD_IN = 24  # characters kept before the evidence in a closed card
_SNIPPET = 140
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
    def title_parts(self) -> tuple[str, str]:
        """The last characters tell a family's long titles apart, so a narrow card cuts only the first part."""
        title = self.passage.law_title
        at = -3 if title.endswith("施行令") else -4
        return title[:at], title[at:]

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
    provisions = passage.subtree(8 if whole_law else 400)
    texts = {addresses.join(passage.law_id, provision.path): provision for provision in provisions if provision.text}
    spans = [
        s for s in evidence if s["address"] in texts and texts[s["address"]].has_span(s["start"], s["end"], s["quote"])
    ]
    cited = {span["address"] for span in spans}
    shown = [address for count, address in enumerate(texts) if count < _MOST_LINES or address in cited]
    # Below a whole law or a chapter, each article's number goes beside its first paragraph.
    articles = {f"{p.path}-p1": p.number for p in provisions[1:] if p.level == Level.ARTICLE}
    lines = [_line(address, texts[address], articles, words) for address in shown]
    more = whole_law or len(shown) < len(texts) or any(len(texts[address].text) > _MOST_CHARACTERS for address in shown)
    return Card(passage, lines, _snippet(texts, spans, words), more, spans)


def _title_end(provision: Provision) -> int:
    """A law's own text opens with its title, which the card has already given."""
    if provision.level != Level.LAW:
        return 0
    return provision.text.find("\n") + 1 or len(provision.text)


def _line(address: str, provision: Provision, articles: dict[str, str], words: Sequence[str]) -> Line:
    number = provision.number if provision.level in (Level.PARAGRAPH, Level.ITEM) else ""
    title = Mark(0, _title_end(provision), "span", {"hidden": ""})  # hidden, not removed: offsets count it
    html = marked(provision.text[:_MOST_CHARACTERS], [title, *_hits(provision.text, words)])
    return Line(address, provision.level, articles.get(provision.path, number), html if title.end else tabulated(html))


def tabulated(html: SafeString) -> SafeString:
    """Table rows, which the text keeps as lines with tabs, drawn as cells. Every character stays, for the offsets."""
    if "\t" not in html:
        return html
    rows = (
        '<span class="row"><span>' + line.replace("\t", "\t</span><span>") + "</span></span>" if "\t" in line else line
        for line in html.splitlines(keepends=True)
    )
    return SafeString("".join(rows))


def _snippet(texts: dict[str, Provision], spans: list[Span], words: Sequence[str]) -> SafeString:
    """The opening words, or those around the first evidence or search hit."""
    readable = (address for address, provision in texts.items() if _title_end(provision) < len(provision.text))
    address = spans[0]["address"] if spans else next(readable, None)
    if not address:
        return SafeString()
    text, opening = texts[address].text, _title_end(texts[address])
    marks = [Mark(s["start"], s["end"], "mark", {"class": s["type"]}) for s in spans if s["address"] == address]
    marks = marks or _hits(text, words)
    start = marks[0].start - _LEAD_IN if marks and marks[0].start > opening + 2 * _LEAD_IN else opening
    end = start + _SNIPPET
    before, after = "…" * (start > opening), "…" * (end < len(text))
    shift = len(before) - start
    moved = (mark._replace(start=mark.start + shift, end=mark.end + shift) for mark in marks)
    return marked(before + text[start:end] + after, moved)


def candidate_card(passage: Passage, candidate: dict[str, Any], words: Sequence[str] = ()) -> Card:
    """With the suggester's score and evidence, however the annotator reached it."""
    card = make_card(passage, candidate.get("evidence", ()), words)
    card.score = candidate.get("score")
    return card


def candidates_of(suggestion: Suggestion | None) -> dict[str, dict[str, Any]]:
    return {candidate["address"]: candidate for candidate in (suggestion.candidates if suggestion else [])}


def _hits(text: str, words: Sequence[str]) -> list[Mark]:
    found = sorted((text.find(word), word) for word in words)
    return [Mark(at, at + len(word), "mark", {"class": "hit"}) for at, word in found if at >= 0]
