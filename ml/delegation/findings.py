"""All that is known of one keyword against its pool, before any candidate is picked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from legaldb.law_numbers import year_of
from ml.bigrams import Floats
from ml.delegation.family import Pool
from ml.delegation.matching import Match, Reach, reach
from ml.delegation.orders import VIEWS, Outline
from ml.delegation.query import Query
from ml.delegation.readings import Reading

ASPECTS = ("context", "matter", "heading", "division")
# The cosines that are evidence, as aspect of the keyword and view of the article, with their rough weights.
COSINES = {
    "context_body": 1.0,
    "context_lead": 0.6,
    "context_heading": 0.6,
    "matter_body": 0.5,
    "matter_lead": 0.5,
    "matter_heading": 0.7,
    "heading_heading": 0.5,
    "heading_body": 0.3,
    "division_division": 0.15,
    "division_heading": 0.1,
}
_ROWS = [ASPECTS.index(name.split("_")[0]) for name in COSINES]
_COLUMNS = [VIEWS.index(name.split("_")[1]) for name in COSINES]
_WEIGHTS = np.array(list(COSINES.values()), np.float32)


class LawEvidence(NamedTuple):
    fit: int
    by_title: bool
    is_own_order: bool  # the source's title with 施行令 or 施行規則
    by_enactment: bool
    by_alias: bool
    law_citations: int
    law_answers: int
    law_share: float  # of all the pool's citations of the source
    law_articles: int
    enactment_reach: int
    enactment_citations: int
    title_reach: int
    law_neighbours: int  # articles next to the keyword's that it cites
    law_breadth: int
    dedicated: int  # made for this one matter: 2 if its title says so, 1 if it rests on little else
    law_best_weight: float
    law_best_similarity: float
    title_context: float
    title_matter: float
    title_heading: float
    law_age: int


@dataclass
class Findings:
    """All that is known of one keyword against its pool, by slot."""

    source: Outline
    pool: Pool
    query: Query
    cited: dict[int, list[tuple[Match, Reading]]]
    cosines: Mapping[int, Floats]  # under the `id` of the keyword and of each rival
    dense: Floats | None = None
    best_anywhere: float = np.nan  # the best dense cosine in the whole corpus

    def __post_init__(self) -> None:
        self.here = self.source.article_of[self.query.position]
        self.weights = {slot: matches[0][0].weight for slot, matches in self.cited.items()}
        self.best_weight = max(self.weights.values(), default=0)
        self.strong = sorted(slot for slot, weight in self.weights.items() if weight > 0.6 * self.best_weight)
        self.pairs = self.cosines[id(self.query)][_ROWS, :, _COLUMNS]
        self.similarity: Floats = _WEIGHTS @ self.pairs

    @cached_property
    def in_place(self) -> NDArray[np.bool_]:
        """Orders follow the order of their act, so an answer lies between the answers to its neighbours."""
        pool = self.pool
        return np.asarray(
            (pool.anchor_before <= self.here)
            & (self.here <= pool.anchor_after)
            & ~(np.abs(pool.anchors - self.here) > 0)
        )

    @cached_property
    def laws(self) -> list[LawEvidence]:
        pool, query, source = self.pool, self.query, self.query.source
        if not pool.members:
            return []
        best_weights = [0.0] * len(pool.members)
        for slot, weight in self.weights.items():
            best_weights[pool.owners[slot]] = max(best_weights[pool.owners[slot]], weight)
        best_similarities = np.maximum.reduceat(self.similarity, pool.starts[:-1]).tolist()
        titles = self.cosines[id(query)][:3, pool.starts[1:] - 1, 0].T.tolist()
        total = sum(member.basis.citations for member in pool.members) or 1
        own_titles = [source.title.removesuffix("施行令") + ending for ending in ("施行令", "施行規則", "施行細則")]
        article_path = query.path.partition("-p")[0]
        laws = []
        for member, fit, weight, similarity, title in zip(
            pool.members, pool.fits, best_weights, best_similarities, titles, strict=True
        ):
            basis, document = member.basis, member.order.document
            front = [(reach(c, query), c.start) for c in member.front if c.through or c.path.startswith(article_path)]
            enacted = max((near for near, _ in front), default=0)
            titled = max((near for near, start in front if start < len(document.title)), default=0)
            narrow = len(member.front) <= 2 and (member.size <= 2 or member.anchored <= 1)
            serves = enacted >= Reach.ABOVE or (weight > 3 and member.size <= 2)
            laws.append(
                LawEvidence(
                    fit=fit,
                    by_title=basis.by_title,
                    is_own_order=document.title in own_titles,
                    by_enactment=basis.by_enactment,
                    by_alias=basis.by_alias,
                    law_citations=basis.citations,
                    law_answers=basis.answers,
                    law_share=basis.citations / total,
                    law_articles=member.size,
                    enactment_reach=enacted,
                    enactment_citations=len(member.front),
                    title_reach=titled,
                    law_neighbours=sum(self.here + step in member.by_source_article for step in (-3, -2, -1, 1, 2, 3)),
                    law_breadth=member.anchored,
                    dedicated=2 if titled >= Reach.ABOVE else int(narrow and serves),
                    law_best_weight=weight,
                    law_best_similarity=similarity,
                    title_context=title[0],
                    title_matter=title[1],
                    title_heading=title[2],
                    law_age=year_of(document.law_id) - year_of(source.law_id),
                )
            )
        return laws

    @property
    def law_merit(self) -> Floats:
        """A rough order in which whole laws earn a place among the candidates."""
        merits = [
            law.title_context + law.title_matter + law.enactment_reach / 6 + law.is_own_order + law.dedicated
            for law in self.laws
        ]
        return np.asarray(merits + self.pool.ties / 20, np.float32)
