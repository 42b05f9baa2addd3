"""The articles and whole laws that may answer a keyword, each as a row of evidence for the ranker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from legaldb.values import Level
from ml.bigrams import Floats, vectorise
from ml.delegation.family import Family, Pool, strength
from ml.delegation.matching import NO_MATCH, Match, Reach, agreement, match, reach
from ml.delegation.orders import VIEWS, Member, Reading, Use
from ml.delegation.query import Form, Query

_ASPECTS = ("context", "matter", "heading", "division")
# The (aspect of the keyword, view of the article) pairs whose cosines are evidence, and their rough weights.
_COSINES = {
    (0, 0): 1.0,
    (0, 1): 0.6,
    (0, 2): 0.6,
    (1, 0): 0.5,
    (1, 1): 0.5,
    (1, 2): 0.7,
    (2, 2): 0.5,
    (2, 0): 0.3,
    (3, 3): 0.15,
    (3, 2): 0.1,
}
_ROWS, _COLUMNS = (list(axis) for axis in zip(*_COSINES, strict=True))
_WEIGHTS = np.array(list(_COSINES.values()), np.float32)
_MOST_CITING, _MOST_SIMILAR, _MOST_IN_PLACE, _MOST_LAWS = 14, 12, 5, 4
_CHUNK = 16

KEYWORD_FEATURES = (
    "form", "source_is_item", "source_part", "source_is_act", "rivals", "rival_order", "keyword_in_brackets",
    "is_cabinet_order", "catch_all_item", "source_place", "source_paragraph", "ends_article", "members", "best_tie",
    "best_weight", "best_similarity", "strong_citers", "answered_share",
)  # fmt: skip
LAW_FEATURES = (
    "fit", "by_title", "is_own_order", "by_enactment", "by_alias", "law_citations", "law_answers", "law_share",
    "law_articles", "enactment_reach", "enactment_citations", "title_reach", "law_neighbours", "law_best_weight",
    "law_best_similarity", "title_context", "title_matter", "title_heading", "law_age",
)  # fmt: skip
ARTICLE_FEATURES = (
    "is_law", "part", "same_part", *(f"{_ASPECTS[row]}_{VIEWS[column]}" for row, column in _COSINES), "similarity",
    "similarity_gap", "similarity_rank", "heading_gap", "anchor", "anchor_before", "anchor_after", "in_place", "place_gap",
)  # fmt: skip
CITATION_FEATURES = (
    *(f"cite_{name}" for name in Match._fields), "weight_gap", "weight_rank", "exact_citations", "earlier_citers",
    "other_echoes", "lead_use", "lead_reach", "echo_before", "echo_after", "paragraphs", "previous_weight",
    "says_powers", "says_transition", "is_definition",
)  # fmt: skip
FEATURES = (*KEYWORD_FEATURES, *LAW_FEATURES, *ARTICLE_FEATURES, *CITATION_FEATURES)


@dataclass(slots=True)
class Candidate:
    member: Member
    article: int  # -1 for the law as a whole
    matches: list[tuple[Match, Reading]]  # its citations of the keyword's article, best first

    @property
    def position(self) -> int:
        return self.member.order.positions[self.article] if self.article >= 0 else 0

    @property
    def address(self) -> str:
        return self.member.order.document.address(self.position)


@dataclass(slots=True)
class Shortlist:
    query: Query
    candidates: list[Candidate]
    features: Floats  # a row for each candidate, and a last one for "no target"


def shortlists(family: Family, queries: Sequence[Query], cite: bool = True) -> list[Shortlist]:
    """With `cite` off, citations of the keyword's article are hidden, as if the drafter had made none."""
    pools: dict[int, tuple[Pool, list[int]]] = {}
    for index, query in enumerate(queries):
        pool = family.pool(query)
        pools.setdefault(id(pool), (pool, []))[1].append(index)
    made = {}
    for pool, indices in pools.values():
        for index, cosines in zip(indices, _cosines(family, pool, [queries[index] for index in indices]), strict=True):
            made[index] = _shortlist(family, pool, queries[index], cosines, cite)
    return [made[index] for index in range(len(queries))]


def _cosines(family: Family, pool: Pool, queries: list[Query]) -> Iterator[Floats]:
    outline = family.outline
    for start in range(0, len(queries), _CHUNK):
        chunk = queries[start : start + _CHUNK]
        if not pool.members:
            yield from np.zeros((len(chunk), len(_ASPECTS), 0, len(VIEWS)), np.float32)
            continue
        texts: list[str] = []
        for query in chunk:
            article = outline.article_of[query.position]
            texts += (query.context, query.matter, outline.headings[article], outline.divisions[article])
        yield from pool.similarities(vectorise(texts, family.library.idf)).reshape(
            len(chunk), len(_ASPECTS), -1, len(VIEWS)
        )


def _shortlist(family: Family, pool: Pool, query: Query, cosines: Floats, cite: bool) -> Shortlist:
    here = family.outline.article_of[query.position]
    if not pool.members:
        row = [*_keyword_features(family, pool, query, 0, 0, 0), *[np.nan] * (len(FEATURES) - len(KEYWORD_FEATURES))]
        return Shortlist(query, [], np.array([row], np.float32))
    cited = _citing_slots(pool, query, here) if cite else {}
    weights = {slot: matches[0][0].weight for slot, matches in cited.items()}
    pairs = cosines[_ROWS, :, _COLUMNS]
    similarity = _WEIGHTS @ pairs
    source_part = _part(query.path)
    anchors = pool.anchors if cite else np.where(pool.anchors == here, np.nan, pool.anchors)
    in_place = (pool.anchor_before <= here) & (here <= pool.anchor_after) & ~(np.abs(anchors - here) > 0)
    ties = np.array([strength(member.basis) for member in pool.members])
    # Laws that barely touch the source, and 附則 for a main provision, must be much more alike to get a place.
    merit = similarity * (0.5 + np.minimum(ties, 7) / 14)[pool.owners]
    merit *= np.where(pool.parts == 3, 0, np.where((pool.parts > 0) == (source_part > 0), 1, 0.4))
    by_merit = _best(merit, _MOST_SIMILAR)
    slots = sorted(weights, key=lambda slot: -weights[slot])[:_MOST_CITING]
    slots += [slot + 1 for slot in slots[:2] if pool.parts[slot + 1] != 3]
    slots += by_merit + [slot for slot in _best((merit + 0.01) * in_place, _MOST_IN_PLACE) if in_place[slot]]
    slots = [slot for slot in dict.fromkeys(slots) if pool.parts[slot] != 3]

    best_weight, best_similarity = max(weights.values(), default=0), float(similarity[pool.parts != 3].max(initial=0))
    law_rows = _law_features(pool, query, here, weights, similarity, cosines, cite)
    title_merit = cosines[0, pool.starts[1:] - 1, 0] + cosines[1, pool.starts[1:] - 1, 0]
    fronts = np.array([row[LAW_FEATURES.index("enactment_reach")] for row in law_rows])
    own = np.array([row[LAW_FEATURES.index("is_own_order")] for row in law_rows])
    slots += [
        int(pool.starts[index + 1]) - 1 for index in _best(title_merit + ties / 20 + fronts / 6 + own, _MOST_LAWS)
    ]

    chosen = np.array(slots)
    owners = pool.owners[chosen]
    candidates = []
    for slot, owner in zip(slots, owners.tolist(), strict=True):
        article = -1 if pool.parts[slot] == 3 else slot - int(pool.starts[owner])
        candidates.append(Candidate(pool.members[owner], article, cited.get(slot, [])))
    sizes = np.diff(pool.starts)[owners]
    parts, own_similarity = pool.parts[chosen], similarity[chosen]
    article_rows = np.column_stack([
        parts == 3, parts, parts == source_part, pairs[:, chosen].T, own_similarity, own_similarity - best_similarity,
        (own_similarity[:, None] < own_similarity).sum(1), pairs[6, chosen] - pairs[6].max(), anchors[chosen] - here,
        pool.anchor_before[chosen] - here, pool.anchor_after[chosen] - here, in_place[chosen],
        (chosen - pool.starts[owners]) / sizes - here / len(family.outline.positions),
    ])  # fmt: skip
    strong = sorted(slot for slot, weight in weights.items() if weight > 0.6 * best_weight)
    ranked = sorted(weights.values(), reverse=True)
    citation_rows = [
        _citation_features(query, candidate, slot, weights, ranked, strong, cite)
        for slot, candidate in zip(slots, candidates, strict=True)
    ]
    features = np.full((len(slots) + 1, len(FEATURES)), np.nan, np.float32)
    features[:, : len(KEYWORD_FEATURES)] = _keyword_features(
        family, pool, query, best_weight, best_similarity, len(strong)
    )
    features[:-1, len(KEYWORD_FEATURES) :] = np.hstack(
        [np.array(law_rows)[owners], article_rows, np.array(citation_rows)]
    )
    return Shortlist(query, candidates, features)


def _best(values: Floats, count: int) -> list[int]:
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return [int(slot) for slot in top[np.argsort(-values[top], kind="stable")]]


def _part(path: str) -> int:
    return path.startswith("s") + (path.startswith("s") and not path.startswith("s0"))


def _citing_slots(pool: Pool, query: Query, here: int) -> dict[int, list[tuple[Match, Reading]]]:
    found: dict[int, list[tuple[Match, Reading]]] = {}
    for member, start in zip(pool.members, pool.starts.tolist(), strict=False):
        citations = member.by_source_article.get(here, [])
        if len(citations) > 40:  # a definitions article is cited everywhere
            citations = [citation for citation in citations if reach(citation, query) >= Reach.BELOW][:200]
        for citation in citations:
            reading = member.reading(citation)
            fits = match(query, reading, member.order.document.provisions[citation.position].path)
            found.setdefault(start + member.order.article_of[citation.position], []).append((fits, reading))
    for matches in found.values():
        matches.sort(key=lambda pair: -pair[0].weight)
    return found


def _keyword_features(
    family: Family, pool: Pool, query: Query, weight: float, similarity: float, citers: int
) -> list[float]:
    outline, provision = family.outline, query.source.provisions[query.position]
    here = outline.article_of[query.position]
    paragraphs = outline.paragraphs(here)
    is_item = provision.level == Level.ITEM
    catch_all = is_item and provision.text.startswith(("その他", "前各号", "前号", "前二号", "前三号"))
    answered = sum(member.basis.answers for member in pool.members) / len(outline.positions)
    return [
        query.form, is_item, _part(query.path), query.source.law_id[3:5] == "AC", len(query.rivals),
        next(index for index, rival in enumerate(query.rivals) if rival is query), query.in_brackets,
        query.words == "政令", catch_all, here / len(outline.positions), sum(p <= query.position for p in paragraphs),
        not paragraphs or query.position >= paragraphs[-1], len(pool.members),
        max((strength(member.basis) for member in pool.members), default=0), weight, similarity, citers, answered,
    ]  # fmt: skip


def _law_features(
    pool: Pool, query: Query, here: int, weights: dict[int, float], similarity: Floats, cosines: Floats, cite: bool
) -> list[list[float]]:
    best_weights = [0.0] * len(pool.members)
    for slot, weight in weights.items():
        owner = pool.owners[slot]
        best_weights[owner] = max(best_weights[owner], weight)
    best_similarities = np.maximum.reduceat(similarity, pool.starts[:-1]).tolist()
    titles = cosines[:3, pool.starts[1:] - 1, 0].T.tolist()
    total = sum(member.basis.citations for member in pool.members) or 1
    stem = query.source.title.removesuffix("施行令")
    rows = []
    for index, member in enumerate(pool.members):
        basis, document = member.basis, member.order.document
        article_path = query.source.provisions[0].path + query.path.partition("-p")[0]
        front = (
            [(reach(c, query), c.start) for c in member.front if c.through or c.path.startswith(article_path)]
            if cite
            else []
        )
        neighbours = sum(here + step in member.by_source_article for step in (-3, -2, -1, 1, 2, 3))
        rows.append([
            pool.fits[index], basis.by_title, document.title in (stem + "施行令", stem + "施行規則", stem + "施行細則"),
            basis.by_enactment, basis.by_alias, basis.citations, basis.answers, basis.citations / total,
            int((member.order.parts == 0).sum()), max((near for near, _ in front), default=0), len(member.front),
            max((near for near, start in front if start < len(document.title)), default=0), neighbours,
            best_weights[index], best_similarities[index], *titles[index], _year(document.law_id) - _year(query.source.law_id),
        ])  # fmt: skip
    return rows


def _year(law_id: str) -> int:
    return (1867, 1911, 1925, 1988, 2018)[int(law_id[0]) - 1] + int(law_id[1:3])


def _citation_features(
    query: Query,
    candidate: Candidate,
    slot: int,
    weights: dict[int, float],
    ranked: list[float],
    strong: list[int],
    cite: bool,
) -> list[float]:
    member, article = candidate.member, candidate.article
    best = candidate.matches[0][0] if candidate.matches else NO_MATCH
    gap = best.weight - (ranked[0] if ranked else 0)
    if article < 0:
        return [*best, gap, *[np.nan] * (len(CITATION_FEATURES) - len(best) - 1)]
    order = member.order
    lead = order.lead(article)
    other_echoes = lead_reach = echo_before = echo_after = 0
    lead_use = -1
    for citation in member.by_article.get(article, [])[:12]:
        if citation.position != lead and order.document.provisions[citation.position].level == Level.ITEM:
            continue
        near = reach(citation, query)
        if near and not cite:
            continue
        reading = member.reading(citation)
        if lead_use < 0 and citation.position == lead:
            lead_use, lead_reach = reading.use, near
        if reading.use >= Use.DISTANT_ECHO:
            other_echoes += near < Reach.ABOVE
            # An echo of the same words under another number is a citation left stale by renumbering.
            before, after = agreement(query, reading)
            echo_before, echo_after = max(echo_before, before), max(echo_after, after)
    heading = order.headings[article]
    opening = heading + order.document.provisions[lead].text[-60:]
    return [
        *best, gap, sum(weight > best.weight for weight in ranked[:20]),
        sum(fits.reach == Reach.EXACT for fits, _ in candidate.matches), sum(other < slot for other in strong), other_echoes,
        lead_use, lead_reach, echo_before, echo_after, order.document.provisions[order.positions[article]].size,
        weights.get(slot - 1, 0), query.form == Form.POWERS and "委任" in opening,
        query.form == Form.TRANSITION and "経過措置" in heading, "定義" in heading or "用語" in heading or "趣旨" in heading,
    ]  # fmt: skip
