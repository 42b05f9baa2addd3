"""Given that an article answers a keyword: all of it, one paragraph, or one item?"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from legaldb.values import Level
from ml.bigrams import Floats
from ml.delegation.candidates import Candidate, Shortlist
from ml.delegation.matching import NO_MATCH, Match, Reach, reach
from ml.delegation.readings import Use
from ml.delegation.query import Form, Query

_MOST_PARAGRAPHS = 12
_REFERS_BACK = re.compile(
    r"[^。]{0,40}?(?:前[一二三四五六各]?項|(?<![条号一二三四五六七八九十法令])第[一二三四五六七八九十]+項)"
)
_PAIRS = re.compile(r"(?=([ァ-ー一-鿿]{2}))")

FEATURES = (
    "form", "rivals", "source_is_item", "paragraphs", "best_weight", "best_paragraph", "citing_share", "foreign_paragraphs",
    "foreign_echoes", "same_article_foreign", "dependent_share", "free_paragraphs", "heading_overlap", "least_overlap",
    "second_weight", "rival_paragraphs", "has_manner_rival", "article_keywords", "foreign_keywords", "answering", "quiet_citing",
    "best_agrees", "applying", "source_paragraphs", "best_detail", "level", "naming", "agrees", "before", "after", "rival_gap",
    "rival_gap_least", "number", "weight", "weight_gap", "reach", "use", "lead", "opens", "topic",
    "foreign", "refers_back", "next_refers_back", "overlap", "overlap_gap", "matter_overlap", "matter_gap", "has_items",
)  # fmt: skip


@dataclass(slots=True)
class Options:
    """The addresses that an article offers. An article with one paragraph is offered as the article."""

    positions: list[int]
    features: Floats | None  # None where there is nothing to choose


@dataclass(slots=True)
class _Paragraph:
    position: int
    match: Match
    foreign: int  # it opens by citing something else of the source: 1, or 2 with an echo
    same_article: bool
    foreign_delegates: bool  # and what it cites has a keyword of its own
    applies: bool
    rival_gap: float  # how much more it reads like this keyword than like the provision's others
    refers_back: bool
    overlap: float
    matter: float


def options(shortlist: Shortlist, row: int) -> Options:
    query, candidate = shortlist.query, shortlist.candidates[row]
    order = candidate.member.order
    provisions = order.document.provisions
    positions = order.paragraphs(candidate.article) if candidate.article >= 0 else []
    items = [
        (fits, reading.citation.position)
        for fits, reading in candidate.matches[:1]
        if fits.in_item and fits.use >= Use.DISTANT_ECHO and fits.reach == Reach.EXACT
    ]
    if len(positions) < 2 and not items:
        return Options([candidate.position], None)
    context = _pairs(query.context)
    paragraphs = [_read(query, candidate, position, context) for position in positions[:60]]
    best = max(paragraphs, key=lambda paragraph: (paragraph.match.weight, paragraph.overlap))
    weights = sorted((paragraph.match.weight for paragraph in paragraphs), reverse=True)
    ours = [p.match.reach >= Reach.BELOW and p.match.weight > 0.3 * best.match.weight for p in paragraphs]
    others = [paragraph for paragraph, own in zip(paragraphs, ours, strict=True) if not own and paragraph is not best]
    top_overlap, top_matter = max(p.overlap for p in paragraphs), max(p.matter for p in paragraphs)
    heading = _pairs(order.headings[candidate.article])
    shared = [
        query.form, len(query.rivals), query.source.provisions[query.position].level == Level.ITEM, len(positions),
        best.match.weight, paragraphs.index(best), sum(ours) / len(paragraphs), sum(p.foreign > 0 for p in others),
        sum(p.foreign > 1 for p in others), sum(p.foreign > 0 and p.same_article for p in others),
        sum(p.refers_back for p in others) / len(others) if others else 1,
        sum(not (p.refers_back or p.foreign) for p in others), len(heading & context) / len(heading) if heading else np.nan,
        min(p.overlap for p in paragraphs), weights[1] if len(weights) > 1 else 0,
        sum(p.match.reach >= Reach.ABOVE and (p.match.lead < 0 or p.match.detail < 0) for p in paragraphs),
        any(rival.form == Form.MANNER for rival in query.rivals if rival is not query), query.article_keywords,
        sum(p.foreign_delegates for p in others), sum(p.match.use >= Use.DISTANT_ECHO and p.match.reach >= Reach.ABOVE for p in paragraphs),
        sum(p.match.use < Use.DISTANT_ECHO and p.match.reach >= Reach.ABOVE for p in paragraphs), best.match.forms_agree,
        sum(p.applies for p in others), query.path.partition("-p")[0] + "-p2" in query.source.positions, best.match.detail,
    ]  # fmt: skip

    def describe(level: int, index: int, fits: Match) -> list[float]:
        paragraph = paragraphs[index]
        following = index + 1 < len(paragraphs) and paragraphs[index + 1].refers_back
        return [
            *shared, level, fits.naming, fits.forms_agree, fits.before, fits.after, paragraph.rival_gap,
            min(p.rival_gap for p in paragraphs), index, fits.weight, fits.weight - best.match.weight, fits.reach, fits.use, fits.lead, fits.opens,
            fits.topic, paragraph.foreign, paragraph.refers_back, following, paragraph.overlap, paragraph.overlap - top_overlap,
            paragraph.matter, paragraph.matter - top_matter, provisions[paragraph.position].size > 0,
        ]  # fmt: skip

    offered = {candidate.position: describe(0, paragraphs.index(best), best.match)}
    if len(positions) > 1:
        likely = sorted(
            range(len(paragraphs)), key=lambda index: -paragraphs[index].match.weight - paragraphs[index].overlap
        )
        offered |= {
            paragraphs[index].position: describe(1, index, paragraphs[index].match)
            for index in sorted(likely[:_MOST_PARAGRAPHS])
        }
    offered |= {position: describe(2, paragraphs.index(best), fits) for fits, position in items}
    return Options(list(offered), np.array(list(offered.values()), np.float32))


def _read(query: Query, candidate: Candidate, position: int, context: set[str]) -> _Paragraph:
    member = candidate.member
    provision = member.order.document.provisions[position]
    inside = (fits for fits, reading in candidate.matches if 0 <= reading.citation.position - position <= provision.size)
    foreign, same_article, delegates = 0, False, False
    for citation in member.by_article.get(candidate.article, []):
        if citation.position == position:
            reading, near = member.reading(citation), reach(citation, query)
            if near < Reach.BELOW and not reading.in_brackets and (reading.opens or (reading.instrument and reading.topic)):
                foreign, same_article = max(foreign, 1 + bool(reading.instrument)), same_article or near > Reach.NONE
                cited = query.source.positions.get(citation.path)
                delegates |= cited is not None and any(query.words in p.text for p in query.source.subtree(cited))
            elif near >= Reach.BELOW and reading.opens:
                foreign, delegates = 0, False
                break
    pairs = _pairs(provision.text[:200])
    matter = _share(pairs, query.matter)
    return _Paragraph(
        position,
        next(inside, NO_MATCH),
        foreign,
        same_article,
        delegates,
        applies="準用する。" in provision.text[:300],
        rival_gap=matter - max((_share(pairs, other.matter) for other in query.rivals[:8] if other is not query), default=np.nan),
        refers_back=_REFERS_BACK.match(provision.text) is not None,
        overlap=len(pairs & context) / (len(pairs) * len(context) + 1) ** 0.5,
        matter=matter,
    )


def _share(pairs: set[str], words: str) -> float:
    wanted = _pairs(words)
    return len(pairs & wanted) / (len(wanted) + 1)


@lru_cache(maxsize=1 << 12)
def _pairs(text: str) -> set[str]:
    return set(_PAIRS.findall(text))
