"""The evidence for each candidate as numbers. The last row, for "no target", has only the keyword's own."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from legaldb.addresses import part_of
from legaldb.law_numbers import instrument_class
from legaldb.values import Level
from ml.bigrams import Floats
from ml.delegation.family import WHOLE_LAW
from ml.delegation.findings import COSINES, Findings, LawEvidence
from ml.delegation.instruments import Fit
from ml.delegation.matching import NO_MATCH, Match, Reach, agreement, reach
from ml.delegation.query import Form
from ml.delegation.readings import Use

_BROAD = (Form.RESIDUAL, Form.GENERAL, Form.SUBJECT)
_SCOPE = re.compile(r"(この法律|この政令|本法)|この[章節款]|前[一二三各]?[条項]|第.{1,12}[条項]")
_TOPICS = {"権限の委任": Form.POWERS, "経過措置": Form.TRANSITION, "読替": Form.REWORDING}
_COMPARED = ("context_body", "matter_body", "matter_heading", "heading_heading")
_COMPARED_ROWS = [list(COSINES).index(name) for name in _COMPARED]
Column = NDArray[Any]


class _Keyword(NamedTuple):
    form: int
    is_manner: bool
    is_broad: bool
    scope: int  # of "…に定めるもののほか": 2 the law, 1 a part of it
    source_is_item: bool
    source_part: int
    source_is_act: bool
    rivals: int
    rival_order: int
    keyword_in_brackets: bool
    is_cabinet_order: bool
    catch_all_item: bool
    catch_all_words: bool
    source_place: float
    source_paragraph: int
    ends_article: bool
    members: int
    best_tie: int
    best_fit: int
    best_weight: float
    best_similarity: float
    best_enactment: int
    strong_citers: int
    answered_share: float  # how habitually the family echoes the source, and so how telling its silence is
    neighbours_answered: int
    dense_best_gap: float  # the pool's best against the whole corpus's


class _Likeness(NamedTuple):
    """Columns over the candidates. A gap is to the pool's best."""

    is_law: Column
    whole_dedicated: Column
    part_of_dedicated: Column
    whole_broad: Column
    part: Column
    same_part: Column
    similarity: Column
    similarity_gap: Column
    similarity_rank: Column
    similarity_ratio: Column
    rival_similarity: Column
    anchor: Column  # the source article that it opens by citing, counted from the keyword's
    anchor_distance: Column
    anchor_before: Column
    anchor_after: Column
    in_place: Column
    place_gap: Column
    dense_gap: Column
    dense_score: Column
    dense_rank: Column


class _Article(NamedTuple):
    weight_rank: int
    exact_citations: int
    earlier_citers: int
    order_among_rivals: float
    other_echoes: int
    lead_use: int  # of the first citation in its first paragraph
    lead_reach: int
    lead_is_foreign: bool
    echo_before: int  # the same words under another number are a citation left stale by renumbering
    echo_after: int
    size: int
    previous_weight: float
    next_weight: float
    topic: int
    is_definition: bool
    delegates_on: bool
    applies_others: bool
    continues: bool


NAMES = (
    *_Keyword._fields,
    *LawEvidence._fields,
    *_Likeness._fields,
    *COSINES,
    *(f"{name}_gap" for name in _COMPARED),
    *(f"cite_{name}" for name in Match._fields),
    "weight_gap",
    *_Article._fields,
)
DENSE = [index for index, name in enumerate(NAMES) if name.startswith("dense")]
_NO_ARTICLE = [np.nan] * len(_Article._fields)


def describe(findings: Findings, slots: Sequence[int]) -> Floats:
    rows = np.full((len(slots) + 1, len(NAMES)), np.nan, np.float32)
    shared = len(_Keyword._fields)
    rows[:, :shared] = _keyword(findings)
    if slots:
        chosen = np.array(slots)
        laws = np.array(findings.laws, np.float32)[findings.pool.owners[chosen]]
        compared = findings.pairs[_COMPARED_ROWS]
        gaps = compared[:, chosen] - compared.max(axis=1, keepdims=True)
        ranked = sorted(findings.weights.values(), reverse=True)[:20]
        cited = []
        for slot in slots:
            best = findings.cited[slot][0][0] if slot in findings.cited else NO_MATCH
            article = _NO_ARTICLE if findings.pool.parts[slot] == WHOLE_LAW else _article(findings, slot, best, ranked)
            cited.append((*best, best.weight - findings.best_weight, *article))
        likeness = np.vstack([*_likeness(findings, chosen, laws), findings.pairs[:, chosen], gaps])
        rows[:-1, shared:] = np.hstack([laws, likeness.T, np.array(cited, np.float32)])
    return rows


def _keyword(findings: Findings) -> _Keyword:
    query, pool, here = findings.query, findings.pool, findings.here
    provision, articles = query.source.provisions[query.position], len(findings.source.positions)
    paragraphs = findings.source.paragraphs(here)
    is_item = provision.level == Level.ITEM
    scope = _SCOPE.match(query.text)
    return _Keyword(
        form=query.form,
        is_manner=query.form == Form.MANNER,
        is_broad=query.form in _BROAD,
        scope=2 if scope and scope[1] else bool(scope),
        source_is_item=is_item,
        source_part=part_of(query.path),
        source_is_act=instrument_class(query.source.law_id) == "act",
        rivals=len(query.rivals),
        rival_order=query.rival_order,
        keyword_in_brackets=query.in_brackets,
        is_cabinet_order=query.words == "政令",
        catch_all_item=is_item and provision.text.startswith(("その他", "前各号", "前号", "前二号", "前三号")),
        catch_all_words=query.before.endswith(("その他", "準ずるものとして", "類するものとして")),
        source_place=here / articles,
        source_paragraph=sum(paragraph <= query.position for paragraph in paragraphs),
        ends_article=not paragraphs or query.position >= paragraphs[-1],
        members=len(pool.members),
        best_tie=max(pool.ties, default=0),
        best_fit=max((fit for fit, tie in zip(pool.fits, pool.ties, strict=True) if tie), default=Fit.NO),
        best_weight=findings.best_weight,
        best_similarity=findings.similarity.max(initial=0),
        best_enactment=max((law.enactment_reach for law in findings.laws), default=0),
        strong_citers=len(findings.strong),
        answered_share=sum(member.basis.answers for member in pool.members) / articles,
        neighbours_answered=max((law.law_neighbours for law in findings.laws), default=0),
        dense_best_gap=np.nan if findings.dense is None else findings.dense.max() - findings.best_anywhere,
    )


def _likeness(findings: Findings, chosen: NDArray[np.int64], laws: Floats) -> _Likeness:
    pool, query, here = findings.pool, findings.query, findings.here
    parts, similarity, best = pool.parts[chosen], findings.similarity[chosen], findings.similarity.max()
    dedicated, articles = (laws[:, LawEvidence._fields.index(name)] for name in ("dedicated", "law_articles"))
    own, *rivals = (findings.cosines[id(each)][1, chosen, :3].sum(axis=1) for each in (query, *query.others))
    whole, anchor, unknown = parts == WHOLE_LAW, pool.anchors[chosen] - here, np.full(len(chosen), np.nan)
    gap = score = rank = unknown
    if (dense := findings.dense) is not None:  # relative to the pool, so that one model serves any encoder's scale
        near, spread = dense[chosen], dense.std() + 1e-3
        gap, score, rank = (
            (near - dense.max()) / spread,
            (near - dense.mean()) / spread,
            (near[:, None] < near).sum(axis=1),
        )
    return _Likeness(
        is_law=whole,
        whole_dedicated=whole * dedicated,
        part_of_dedicated=~whole * dedicated,
        whole_broad=whole * ((query.form in _BROAD) + (query.form == Form.GENERAL)),
        part=parts,
        same_part=parts == part_of(query.path),
        similarity=similarity,
        similarity_gap=similarity - best,
        similarity_rank=(similarity[:, None] < similarity).sum(axis=1),
        similarity_ratio=similarity / (best + 1e-3),
        rival_similarity=own - np.max(rivals, axis=0) if rivals else unknown,
        anchor=anchor,
        anchor_distance=np.abs(anchor),
        anchor_before=pool.anchor_before[chosen] - here,
        anchor_after=pool.anchor_after[chosen] - here,
        in_place=findings.in_place[chosen],
        place_gap=np.abs(
            (chosen - pool.starts[pool.owners[chosen]]) / (articles + 1) - here / len(findings.source.positions)
        ),
        dense_gap=gap,
        dense_score=score,
        dense_rank=rank,
    )


def _article(findings: Findings, slot: int, best: Match, ranked: list[float]) -> _Article:
    query, matches = findings.query, findings.cited.get(slot, [])
    member, article = findings.pool.locate(slot)
    provisions, lead = member.order.document.provisions, member.order.lead(article)
    other_echoes = lead_reach = echo_before = echo_after = 0
    lead_use, foreign = -1, False
    for citation in member.by_article.get(article, [])[:12]:
        if citation.position != lead and provisions[citation.position].level == Level.ITEM:
            continue
        near, reading = reach(citation, query), member.reading(citation)
        if lead_use < 0 and citation.position == lead:
            lead_use, lead_reach, foreign = (
                reading.use,
                near,
                reading.opens and near < Reach.BELOW and not reading.listed,
            )
        if reading.use >= Use.DISTANT_ECHO:
            other_echoes += near < Reach.ABOVE
            before, after = agreement(query, reading)
            echo_before, echo_after = max(echo_before, before), max(echo_after, after)
    heading, opening = member.order.headings[article], provisions[lead].text
    earlier = sum(other < slot for other in findings.strong)
    return _Article(
        weight_rank=sum(weight > best.weight for weight in ranked),
        exact_citations=sum(fits.reach == Reach.EXACT for fits, _ in matches),
        earlier_citers=earlier,
        order_among_rivals=abs(earlier - query.rival_order) if len(query.rivals) > 1 and matches else np.nan,
        other_echoes=other_echoes,
        lead_use=lead_use,
        lead_reach=lead_reach,
        lead_is_foreign=foreign,
        echo_before=echo_before,
        echo_after=echo_after,
        size=provisions[member.order.positions[article]].size,
        previous_weight=findings.weights.get(slot - 1, 0),
        next_weight=findings.weights.get(slot + 1, 0),
        topic=next((1 if form == query.form else -1 for words, form in _TOPICS.items() if words in heading), 0),
        is_definition="定義" in heading or "用語" in heading or "趣旨" in heading,
        delegates_on=opening.endswith(("定める。", "定めるところによる。")) and "もののほか" in opening,
        applies_others="準用する。" in opening[:300],
        continues="前条" in opening[:80],
    )
