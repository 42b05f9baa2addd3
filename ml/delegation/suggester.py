"""From a law's text to suggestions: keywords, ranked targets, and what Enter should save."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypedDict

from legaldb.values import Document
from ml.delegation.candidates import shortlists
from ml.delegation.evidence import Evidence, explain, terms
from ml.delegation.family import Family, Library, strength
from ml.delegation.instruments import Fit, fit
from ml.delegation.keywords import Keyword, KeywordKind
from ml.delegation.query import Form, Query
from ml.delegation.ranker import Ranker
from ml.delegation.selection import Ranking
from ml.delegation.verdicts import Verdict

_BATCH = 200  # keywords ranked at once, which bounds memory on the largest laws


class RankedTarget(TypedDict):
    address: str
    score: float
    evidence: list[Evidence]


@dataclass(slots=True)
class Proposal:
    position: int
    keyword: Keyword
    verdict: Verdict
    selected: list[str]
    confidence: float
    candidates: list[RankedTarget]


class Suggester:
    def __init__(self, library: Library, ranker: Ranker) -> None:
        self.library, self.ranker = library, ranker

    def suggest(self, document: Document, queries: Iterable[Query]) -> Iterator[Proposal]:
        orders = []
        for query in queries:
            if query.keyword.kind == KeywordKind.ORDER:
                orders.append(query)
            else:  # ordinances and notices are not national law, so there is nothing to rank
                verdict = Verdict.LOCAL if query.keyword.kind == KeywordKind.ORDINANCE else Verdict.OUTSIDE
                yield Proposal(query.position, query.keyword, verdict, [], self.ranker.record["unranked_precision"], [])
        if orders:
            family, waiting = Family(document, self.library), iter(orders)
            while batch := list(islice(waiting, _BATCH)):
                yield from map(_propose, self.ranker.rank(shortlists(family, batch)))


def _propose(ranking: Ranking) -> Proposal:
    query = ranking.shortlist.query
    words = terms(query)
    candidates = [
        RankedTarget(
            address=ranking.address(target),
            score=round(target.chance, 4),
            evidence=explain(query, words, ranking.candidate(target), target.position),
        )
        for target in ranking.targets
    ]
    selected = [ranking.address(target) for target in ranking.selected]
    verdict = Verdict.TARGETS if selected else _why_none(ranking)
    return Proposal(query.position, query.keyword, verdict, selected, round(ranking.confidence, 4), candidates)


def _why_none(ranking: Ranking) -> Verdict:
    """Never exercised, if an order that would hold the answer is here; e-Gov leaves out commencement orders."""
    query = ranking.shortlist.query
    members = {id(candidate.member): candidate.member for candidate in ranking.shortlist.candidates}.values()
    held = any(
        strength(member.basis) > 2
        and member.basis.citations
        and fit(query.words, member.order.document.law_id, member.order.document.number)
        not in (Fit.NO, Fit.OTHER_BODY, Fit.SOME_BODIES)
        for member in members
    )
    return Verdict.UNEXERCISED if held and query.form != Form.COMMENCEMENT else Verdict.NOT_IMPORTED
