"""The evidence for each candidate as numbers. The last row, for "no target", has only the keyword's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from legaldb.values import Level
from ml.bigrams import Floats
from ml.delegation.family import WHOLE_LAW, Pool
from ml.delegation.instruments import Fit
from ml.delegation.matching import NO_MATCH, Match, Reach, agreement, reach
from ml.delegation.orders import VIEWS, Outline, part_of
from ml.delegation.query import Form, Query
from ml.delegation.readings import Reading, Use

ASPECTS = ("context", "matter", "heading", "division")
# The (aspect of the keyword, view of the article) pairs whose cosines are evidence, and their rough weights.
_COSINES = {
    (0, 0): 1.0, (0, 1): 0.6, (0, 2): 0.6, (1, 0): 0.5, (1, 1): 0.5, (1, 2): 0.7, (2, 2): 0.5, (2, 0): 0.3, (3, 3): 0.15, (3, 2): 0.1,
}  # fmt: skip
_ROWS, _COLUMNS = (list(axis) for axis in zip(*_COSINES, strict=True))
_WEIGHTS = np.array(list(_COSINES.values()), np.float32)
_COSINE_NAMES = [f"{ASPECTS[row]}_{VIEWS[column]}" for row, column in _COSINES]
_GAPS = [_COSINE_NAMES.index(name) for name in ("context_body", "matter_body", "matter_heading", "heading_heading")]
_BROAD = (Form.RESIDUAL, Form.GENERAL, Form.SUBJECT)
_SCOPE = re.compile(r"(この法律|この政令|本法)|この[章節款]|前[一二三各]?[条項]|第.{1,12}[条項]")
_TOPICS = {"権限の委任": Form.POWERS, "経過措置": Form.TRANSITION, "読替": Form.REWORDING}

KEYWORD = (
    "form", "is_manner", "is_broad", "scope", "source_is_item", "source_part", "source_is_act", "rivals", "rival_order",
    "keyword_in_brackets", "is_cabinet_order", "catch_all_item", "source_place", "source_paragraph", "ends_article", "members",
    "best_tie", "best_fit", "best_weight", "best_similarity", "strong_citers", "answered_share", "best_enactment",
    "neighbours_answered", "after_special", "dense_best_gap",
)  # fmt: skip
LAW = (
    "fit", "by_title", "is_own_order", "by_enactment", "by_alias", "law_citations", "law_answers", "law_share", "law_articles",
    "enactment_reach", "enactment_citations", "title_reach", "law_neighbours", "law_breadth", "dedicated", "law_best_weight",
    "law_best_similarity", "title_context", "title_matter", "title_heading", "law_age",
)  # fmt: skip
ARTICLE = (
    "is_law", "whole_dedicated", "part_of_dedicated", "whole_broad", "part", "same_part", *_COSINE_NAMES,
    *(f"{_COSINE_NAMES[index]}_gap" for index in _GAPS), "similarity", "similarity_gap", "similarity_rank", "similarity_ratio",
    "rival_similarity", "anchor", "anchor_distance", "anchor_before", "anchor_after", "in_place", "place_gap",
    "dense_gap", "dense_score", "dense_rank",
)  # fmt: skip
CITATION = (
    *(f"cite_{name}" for name in Match._fields), "weight_gap", "weight_rank", "exact_citations", "earlier_citers",
    "order_among_rivals", "other_echoes", "lead_use", "lead_reach", "lead_is_foreign", "echo_before", "echo_after", "size",
    "previous_weight", "next_weight", "topic", "is_definition", "delegates_on",
)  # fmt: skip
NAMES = (*KEYWORD, *LAW, *ARTICLE, *CITATION)
DENSE = [index for index, name in enumerate(NAMES) if name.startswith("dense")]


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
        return np.asarray((pool.anchor_before <= self.here) & (self.here <= pool.anchor_after) & ~(np.abs(pool.anchors - self.here) > 0))

    @cached_property
    def laws(self) -> Floats:
        return np.array(_law_rows(self), np.float32).reshape(-1, len(LAW))

    @property
    def law_merit(self) -> Floats:
        weights = {"title_context": 1, "title_matter": 1, "enactment_reach": 1 / 6, "is_own_order": 1, "dedicated": 1}
        return np.asarray(self.laws[:, [LAW.index(name) for name in weights]] @ list(weights.values()) + self.pool.ties / 20)


def describe(findings: Findings, slots: Sequence[int]) -> Floats:
    rows = np.full((len(slots) + 1, len(NAMES)), np.nan, np.float32)
    rows[:, : len(KEYWORD)] = _keyword_row(findings)
    if slots:
        chosen = np.array(slots)
        laws = findings.laws[findings.pool.owners[chosen]]
        ranked = sorted(findings.weights.values(), reverse=True)[:20]
        citations = np.array([_citation_row(findings, slot, ranked) for slot in slots])
        rows[:-1, len(KEYWORD) :] = np.hstack([laws, _article_rows(findings, chosen, laws), citations])
    return rows


def _keyword_row(findings: Findings) -> list[float]:
    query, pool, here = findings.query, findings.pool, findings.here
    provision, articles = query.source.provisions[query.position], len(findings.source.positions)
    paragraphs = findings.source.paragraphs(here)
    is_item = provision.level == Level.ITEM
    scope = _SCOPE.match(query.text)
    of_laws = findings.laws.max(axis=0, initial=0) if pool.members else np.zeros(len(LAW))
    return [
        query.form, query.form == Form.MANNER, query.form in _BROAD, 2 if scope and scope[1] else bool(scope), is_item,
        part_of(query.path), query.source.law_id[3:5] == "AC", len(query.rivals), _rival_order(query), query.in_brackets,
        query.words == "政令", is_item and provision.text.startswith(("その他", "前各号", "前号", "前二号", "前三号")),
        here / articles, sum(p <= query.position for p in paragraphs), not paragraphs or query.position >= paragraphs[-1],
        len(pool.members), max(pool.ties, default=0), max((fit for fit, tie in zip(pool.fits, pool.ties, strict=True) if tie), default=Fit.NO),
        findings.best_weight, findings.similarity.max(initial=0), len(findings.strong),
        sum(member.basis.answers for member in pool.members) / articles, of_laws[LAW.index("enactment_reach")],
        of_laws[LAW.index("law_neighbours")], query.before.endswith(("その他", "準ずるものとして", "類するものとして")),
        np.nan if findings.dense is None else findings.dense.max() - findings.best_anywhere,
    ]  # fmt: skip


def _rival_order(query: Query) -> int:
    return next(index for index, rival in enumerate(query.rivals) if rival is query)


def _law_rows(findings: Findings) -> list[list[float]]:
    pool, query, here = findings.pool, findings.query, findings.here
    best_weights = [0.0] * len(pool.members)
    for slot, weight in findings.weights.items():
        owner = pool.owners[slot]
        best_weights[owner] = max(best_weights[owner], weight)
    best_similarities = np.maximum.reduceat(findings.similarity, pool.starts[:-1]).tolist()
    titles = findings.cosines[id(query)][:3, pool.starts[1:] - 1, 0].T.tolist()
    total = sum(member.basis.citations for member in pool.members) or 1
    stem, article_path = query.source.title.removesuffix("施行令"), query.path.partition("-p")[0]
    own_titles = (stem + "施行令", stem + "施行規則", stem + "施行細則")
    rows = []
    for index, member in enumerate(pool.members):
        basis, document = member.basis, member.order.document
        front = [(reach(c, query), c.start) for c in member.front if c.through or c.path.startswith(article_path)]
        enacted = max((near for near, _ in front), default=0)
        titled = max((near for near, start in front if start < len(document.title)), default=0)
        # An order made for this one matter: its title says so, or it rests on little else.
        narrow = len(member.front) <= 2 and (member.size <= 2 or member.anchored <= 1)
        dedicated = 2 if titled >= Reach.ABOVE else int(narrow and (enacted >= Reach.ABOVE or (best_weights[index] > 3 and member.size <= 2)))
        rows.append([
            pool.fits[index], basis.by_title, document.title in own_titles, basis.by_enactment, basis.by_alias, basis.citations,
            basis.answers, basis.citations / total, member.size, enacted, len(member.front), titled,
            sum(here + step in member.by_source_article for step in (-3, -2, -1, 1, 2, 3)), member.anchored, dedicated,
            best_weights[index], best_similarities[index], *titles[index], _year(document.law_id) - _year(query.source.law_id),
        ])  # fmt: skip
    return rows


def _year(law_id: str) -> int:
    return (1867, 1911, 1925, 1988, 2018)[int(law_id[0]) - 1] + int(law_id[1:3])


def _article_rows(findings: Findings, chosen: NDArray[np.int64], laws: Floats) -> Floats:
    pool, query, here = findings.pool, findings.query, findings.here
    owners, parts, similarity = pool.owners[chosen], pool.parts[chosen], findings.similarity[chosen]
    whole, dedicated, best = parts == WHOLE_LAW, laws[:, LAW.index("dedicated")], findings.similarity.max()
    rivals = [findings.cosines[id(rival)][1, chosen, :3].sum(axis=1) for rival in query.rivals[:8] if rival is not query]
    unknown = np.full(len(chosen), np.nan)
    dense = [unknown] * 3
    if findings.dense is not None:
        # Relative to the pool only, so that one model serves whatever the encoder's scale.
        own, spread = findings.dense[chosen], findings.dense.std() + 1e-3
        rank = (own[:, None] < own).sum(axis=1)
        dense = [(own - findings.dense.max()) / spread, (own - findings.dense.mean()) / spread, rank]
    anchor = pool.anchors[chosen] - here
    return np.column_stack([
        whole, whole * dedicated, ~whole * dedicated, whole * (query.form in _BROAD) * (1 + (query.form == Form.GENERAL)), parts,
        parts == part_of(query.path), findings.pairs[:, chosen].T,
        (findings.pairs[_GAPS][:, chosen] - findings.pairs[_GAPS].max(axis=1, keepdims=True)).T, similarity, similarity - best,
        (similarity[:, None] < similarity).sum(axis=1), similarity / (best + 1e-3),
        findings.cosines[id(query)][1, chosen, :3].sum(axis=1) - np.max(rivals, axis=0) if rivals else unknown,
        anchor, np.abs(anchor), pool.anchor_before[chosen] - here, pool.anchor_after[chosen] - here, findings.in_place[chosen],
        np.abs((chosen - pool.starts[owners]) / (laws[:, LAW.index("law_articles")] + 1) - here / len(findings.source.positions)),
        *dense,
    ])  # fmt: skip


def _citation_row(findings: Findings, slot: int, ranked: list[float]) -> list[float]:
    query, matches = findings.query, findings.cited.get(slot, [])
    member, article = findings.pool.locate(slot)
    best = matches[0][0] if matches else NO_MATCH
    gap = best.weight - findings.best_weight
    if article < 0:
        return [*best, gap, *[np.nan] * (len(CITATION) - len(best) - 1)]
    provisions, lead = member.order.document.provisions, member.order.lead(article)
    other_echoes = lead_reach = echo_before = echo_after = 0
    lead_use, foreign = -1, False
    for citation in member.by_article.get(article, [])[:12]:
        if citation.position != lead and provisions[citation.position].level == Level.ITEM:
            continue
        near, reading = reach(citation, query), member.reading(citation)
        if lead_use < 0 and citation.position == lead:
            lead_use, lead_reach, foreign = reading.use, near, reading.opens and near < Reach.BELOW and not reading.listed
        if reading.use >= Use.DISTANT_ECHO:
            other_echoes += near < Reach.ABOVE
            # An echo of the same words under another number is a citation left stale by renumbering.
            before, after = agreement(query, reading)
            echo_before, echo_after = max(echo_before, before), max(echo_after, after)
    heading, opening = member.order.headings[article], provisions[lead].text
    topic = next((1 if form == query.form else -1 for words, form in _TOPICS.items() if words in heading), 0)
    earlier = sum(other < slot for other in findings.strong)
    return [
        *best, gap, sum(weight > best.weight for weight in ranked), sum(fits.reach == Reach.EXACT for fits, _ in matches), earlier,
        abs(earlier - _rival_order(query)) if len(query.rivals) > 1 and matches else np.nan, other_echoes, lead_use, lead_reach,
        foreign, echo_before, echo_after, provisions[member.order.positions[article]].size, findings.weights.get(slot - 1, 0),
        findings.weights.get(slot + 1, 0), topic, "定義" in heading or "用語" in heading or "趣旨" in heading,
        opening.endswith(("定める。", "定めるところによる。")) and "もののほか" in opening,
    ]  # fmt: skip
