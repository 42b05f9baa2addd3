"""Training pairs, from gold and from citations that leave no doubt."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from legaldb.values import Document
from ml.delegation.candidates import citing_slots
from ml.delegation.dense.layouts import Mention, Passage, mention, passage
from ml.delegation.family import Family, Library
from ml.delegation.keywords import Keyword, KeywordKind
from ml.delegation.matching import Reach
from ml.delegation.orders import Outline
from ml.delegation.query import Form, Query, law_queries
from ml.delegation.readings import Reading, Use

_SURE = 2.5  # a citation's weight
_CLEAR_LEAD = 0.75


class Pair(NamedTuple):
    source: str  # the keyword's provision
    mention: Mention
    law_id: str
    positions: tuple[int, int, int]  # the target at each granularity: law, article, paragraph
    uncited: tuple[Passage, Passage, Passage] | None  # the same with the citation hidden


def make_pair(query: Query, order: Outline, position: int, cited: Reading | None = None) -> Pair:
    article = order.article_of[position]
    positions = (0, 0, 0)
    if article >= 0:
        paragraphs = order.paragraphs(article)
        within = [paragraph for paragraph in paragraphs if paragraph <= position] if len(paragraphs) > 1 else []
        positions = (0, order.positions[article], within[-1] if within else order.positions[article])
    uncited = None
    if cited:
        at, start, end = cited.citation[:3]
        text = order.document.provisions[at].text
        if cited.use == Use.ECHO and (echo := text.find("で定める", end, end + 120)) >= 0:
            end = echo + len("で定める")
        law, whole, part = (passage(order.document, each, (at, start, end)) for each in positions)
        uncited = (law, whole, part)
    return Pair(query.source.address(query.position), mention(query), order.document.law_id, positions, uncited)


def mine_pairs(document: Document, keywords: Mapping[int, list[Keyword]], library: Library) -> Iterator[Pair]:
    family = Family(document, library)
    for query in law_queries(document, keywords):
        if query.keyword.kind != KeywordKind.ORDER or query.form == Form.COMMENCEMENT:
            continue
        pool = family.pool(query, widen=False)
        if query.form == Form.GENERAL:
            own = [
                m.order
                for m in pool.members
                if m.order.document.title.removeprefix(document.title) in ("施行令", "施行規則")
            ]
            yield from (make_pair(query, order, 0) for order in own)
            continue
        cited = citing_slots(pool, query, family.outline.article_of[query.position])
        slots = sorted(cited, key=lambda slot: -cited[slot][0][0].weight)
        weights = [cited[slot][0][0].weight for slot in slots] + [0, 0]
        if weights[0] < _SURE or weights[1] > _CLEAR_LEAD * weights[0]:
            continue
        (fits, reading), (member, article) = cited[slots[0]][0], pool.locate(slots[0])
        if fits.reach >= Reach.ABOVE and fits.lead > 0 and fits.forms_agree:
            order, at = member.order, reading.citation.position
            # An article answers as a whole if it opens with the citation and no later paragraph opens with another.
            openers = {
                c.position for c in member.by_article[article] if member.reading(c).opens and member.reading(c).topic
            }
            whole = at == order.lead(article) and openers <= {at}
            yield make_pair(query, order, order.positions[article] if whole else at, reading)
