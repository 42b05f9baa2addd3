"""Given that an article answers a keyword: all of it, one paragraph, or one item?"""

import re
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from legaldb.values import Level
from ml.delegation.candidates import Candidate, Options, Shortlist
from ml.delegation.matching import NO_MATCH, Match, Reach, echoes_another, reach
from ml.delegation.query import Form, Query
from ml.delegation.readings import Use

_MOST_PARAGRAPHS = 12
_REFERS_BACK = re.compile(
    r"[^。]{0,40}?(?:前[一二三四五六各]?項|(?<![条号一二三四五六七八九十法令])第[一二三四五六七八九十]+項)"
)
_PAIRS = re.compile(r"(?=([ァ-ー一-鿿]{2}))")


class _Article(NamedTuple):
    """What bears on whether all of the article serves the keyword. "Others" are paragraphs that do not cite it."""

    form: int
    rivals: int
    has_manner_rival: bool
    article_keywords: int
    source_is_item: bool
    source_has_paragraphs: bool
    paragraphs: int
    best_paragraph: int
    best_weight: float
    second_weight: float
    best_agrees: bool
    best_detail: int
    citing_share: float
    echoing: int
    quietly_citing: int
    for_rivals: int
    foreign_paragraphs: int
    foreign_echoes: int
    foreign_same_article: int
    foreign_keywords: int
    dependent_share: float
    free_paragraphs: int
    applying: int
    heading_overlap: float
    heading_is_open: bool  # …等, as an article of mixed matters is headed
    least_overlap: float
    least_rival_gap: float


class _Option(NamedTuple):
    level: int  # 0 the article, described by its best paragraph; 1 a paragraph; 2 an item
    number: int
    weight_gap: float
    foreign: int
    refers_back: bool
    next_refers_back: bool
    next_foreign: int
    overlap: float
    overlap_gap: float
    matter: float
    matter_gap: float
    rival_gap: float
    has_items: bool


_OF_MATCH = (
    "weight",
    "reach",
    "use",
    "lead",
    "opens",
    "topic",
    "naming",
    "forms_agree",
    "before",
    "after",
    "detail",
    "antecedent",
    "for_another",
)
_of_match = attrgetter(*_OF_MATCH)
FEATURES = (*_Article._fields, *_Option._fields, *_OF_MATCH)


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
    """Worked out once, since training asks again for every fold."""
    candidate = shortlist.candidates[row]
    if candidate.options is None:
        candidate.options = _options(shortlist.query, candidate)
    return candidate.options


def _options(query: Query, candidate: Candidate) -> Options:
    order = candidate.member.order
    provisions = order.document.provisions
    positions = order.paragraphs(candidate.article) if candidate.article >= 0 else []
    items = [
        (fits, reading.citation.position)
        for fits, reading in candidate.matches[:1]
        if fits.in_item and fits.use >= Use.DISTANT_ECHO and fits.reach == Reach.EXACT
    ]
    if not positions or (len(positions) < 2 and not items):
        return Options([candidate.position], None)
    context = _pairs(query.context)
    paragraphs = [_read(query, candidate, position, context) for position in positions[:60]]
    best = max(range(len(paragraphs)), key=lambda index: (paragraphs[index].match.weight, paragraphs[index].overlap))
    shared = _article(query, paragraphs, best, order.headings[candidate.article], context)
    top_overlap, top_matter = max(p.overlap for p in paragraphs), max(p.matter for p in paragraphs)

    def describe(level: int, index: int, fits: Match) -> tuple[float, ...]:
        own, following = paragraphs[index], paragraphs[index + 1 : index + 2]
        option = _Option(
            level=level,
            number=index,
            weight_gap=fits.weight - shared.best_weight,
            foreign=own.foreign,
            refers_back=own.refers_back,
            next_refers_back=any(p.refers_back for p in following),
            next_foreign=following[0].foreign if following else -1,
            overlap=own.overlap,
            overlap_gap=own.overlap - top_overlap,
            matter=own.matter,
            matter_gap=own.matter - top_matter,
            rival_gap=own.rival_gap,
            has_items=provisions[own.position].size > 0,
        )
        return (*shared, *option, *_of_match(fits))

    offered = {candidate.position: describe(0, best, paragraphs[best].match)}
    if len(positions) > 1:
        likely = sorted(
            range(len(paragraphs)), key=lambda index: -paragraphs[index].match.weight - paragraphs[index].overlap
        )
        for index in sorted(likely[:_MOST_PARAGRAPHS]):
            offered[paragraphs[index].position] = describe(1, index, paragraphs[index].match)
    offered |= {position: describe(2, best, fits) for fits, position in items}
    return Options(list(offered), np.array(list(offered.values()), np.float32))


def _article(query: Query, paragraphs: list[_Paragraph], best: int, heading: str, context: set[str]) -> _Article:
    lead = paragraphs[best].match
    weights = sorted((paragraph.match.weight for paragraph in paragraphs), reverse=True)
    ours = [
        (p.match.reach >= Reach.BELOW or p.match.antecedent)
        and not p.match.for_another
        and p.match.weight > 0.3 * lead.weight
        for p in paragraphs
    ]
    others = [paragraph for index, paragraph in enumerate(paragraphs) if not ours[index] and index != best]
    citing = [
        paragraph.match
        for paragraph in paragraphs
        if paragraph.match.reach >= Reach.ABOVE and not paragraph.match.for_another
    ]
    headed = _pairs(heading)
    return _Article(
        form=query.form,
        rivals=len(query.rivals),
        has_manner_rival=any(rival.form == Form.MANNER for rival in query.others),
        article_keywords=query.article_keywords,
        source_is_item=query.source.provisions[query.position].level == Level.ITEM,
        source_has_paragraphs=query.path.partition("-p")[0] + "-p2" in query.source.positions,
        paragraphs=len(paragraphs),
        best_paragraph=best,
        best_weight=lead.weight,
        second_weight=(*weights, 0)[1],
        best_agrees=lead.forms_agree,
        best_detail=lead.detail,
        citing_share=sum(ours) / len(paragraphs),
        echoing=sum(fits.use >= Use.DISTANT_ECHO for fits in citing),
        quietly_citing=sum(fits.use < Use.DISTANT_ECHO for fits in citing),
        for_rivals=sum(fits.lead < 0 or fits.detail < 0 for fits in citing),
        foreign_paragraphs=sum(p.foreign > 0 for p in others),
        foreign_echoes=sum(p.foreign > 1 for p in others),
        foreign_same_article=sum(p.foreign > 0 and p.same_article for p in others),
        foreign_keywords=sum(p.foreign_delegates for p in others),
        dependent_share=sum(p.refers_back for p in others) / len(others) if others else 1,
        free_paragraphs=sum(not (p.refers_back or p.foreign) for p in others),
        applying=sum(p.applies for p in others),
        heading_overlap=len(headed & context) / len(headed) if headed else np.nan,
        heading_is_open=heading.endswith("等）"),
        least_overlap=min(p.overlap for p in paragraphs),
        least_rival_gap=min(p.rival_gap for p in paragraphs),
    )


def _read(query: Query, candidate: Candidate, position: int, context: set[str]) -> _Paragraph:
    member = candidate.member
    provision = member.order.document.provisions[position]
    inside = (
        fits for fits, reading in candidate.matches if 0 <= reading.citation.position - position <= provision.size
    )
    foreign, same_article, delegates = 0, False, False
    for citation in member.by_article.get(candidate.article, []):
        if citation.position == position:
            reading, near = member.reading(citation), reach(citation, query)
            ours = near >= Reach.BELOW and not echoes_another(query, reading, near)
            ours |= not reading.instrument and citation.path == query.antecedent
            if not ours and not reading.in_brackets and (reading.opens or (reading.instrument and reading.topic)):
                foreign, same_article = max(foreign, 1 + bool(reading.instrument)), same_article or near > Reach.NONE
                cited = query.source.positions.get(citation.path)
                delegates |= cited is not None and any(query.words in p.text for p in query.source.subtree(cited))
            elif ours and reading.opens:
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
        rival_gap=matter - max((_share(pairs, other.matter) for other in query.others), default=np.nan),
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
