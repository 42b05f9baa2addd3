"""The shortlist of articles and whole laws that may answer a keyword."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from legaldb.addresses import part_of
from ml.bigrams import Floats, vectorise
from ml.delegation import features
from ml.delegation.family import WHOLE_LAW, Family, Pool
from ml.delegation.findings import ASPECTS, Findings
from ml.delegation.matching import Match, Reach, match, reach
from ml.delegation.orders import VIEWS, Member
from ml.delegation.query import Query
from ml.delegation.readings import Reading

_MOST_CITING, _MOST_SIMILAR, _MOST_NEAR, _MOST_IN_PLACE, _MOST_LAWS = 14, 12, 5, 5, 4
_CHUNK = 16  # keywords compared with a pool at once
_NEAREST = 10


@dataclass(slots=True)
class Options:
    """The addresses that an article offers. An article with one paragraph is offered as the article."""

    positions: list[int]
    features: Floats | None  # None where there is nothing to choose


@dataclass(slots=True)
class Candidate:
    member: Member
    article: int  # -1 for the law as a whole
    matches: list[tuple[Match, Reading]]  # its citations of the keyword's article, best first
    options: Options | None = None  # filled in by `granularity`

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

    @property
    def has_dense(self) -> bool:
        return not np.isnan(self.features[:, features.DENSE]).all()

    def without(self, columns: Sequence[int]) -> "Shortlist":
        hidden = self.features.copy()
        hidden[:, columns] = np.nan
        return Shortlist(self.query, self.candidates, hidden)


def shortlists(family: Family, queries: Sequence[Query]) -> list[Shortlist]:
    dense, source = family.library.dense, family.outline.document.law_id
    embeddings = dense.encode(queries) if dense and queries else None
    found = dense.search(embeddings, _NEAREST) if dense and embeddings is not None else [[] for _ in queries]
    nearest = [[(hit, cosine) for hit, cosine in hits if hit.law_id != source] for hits in found]
    pools = [family.pool(query, [hit for hit, _ in hits]) for query, hits in zip(queries, nearest, strict=True)]
    made = {}
    for _, group in groupby(
        sorted(range(len(queries)), key=lambda index: id(pools[index])), lambda index: id(pools[index])
    ):
        indices = list(group)
        for start in range(0, len(indices), _CHUNK):
            chunk, pool = indices[start : start + _CHUNK], pools[indices[0]]
            cosines = _cosines(family, pool, [queries[index] for index in chunk])
            for index in chunk:
                query = queries[index]
                findings = Findings(
                    family.outline,
                    pool,
                    query,
                    citing_slots(pool, query, family.outline.article_of[query.position]),
                    cosines,
                )
                if embeddings is not None and pool.members:
                    findings.dense = pool.embeddings @ embeddings[index]
                    findings.best_anywhere = nearest[index][0][1] if nearest[index] else np.nan
                made[index] = _shortlist(findings)
    return [made[index] for index in range(len(queries))]


def _cosines(family: Family, pool: Pool, queries: list[Query]) -> dict[int, Floats]:
    """By aspect, slot and view, for each keyword and its rivals (under their `id`)."""
    outline = family.outline
    wanted = {id(each): each for query in queries for each in (query, *query.others)}
    if not pool.members:
        return {key: np.zeros((len(ASPECTS), 0, len(VIEWS)), np.float32) for key in wanted}
    texts: list[str] = []
    for query in wanted.values():
        article = outline.article_of[query.position]
        texts += (query.context, query.matter, outline.headings[article], outline.divisions[article])
    cosines = pool.similarities(vectorise(texts, family.library.idf))
    return dict(zip(wanted, cosines.reshape(len(wanted), len(ASPECTS), -1, len(VIEWS)), strict=True))


def citing_slots(pool: Pool, query: Query, article: int) -> dict[int, list[tuple[Match, Reading]]]:
    """The pool's articles that cite the keyword's, each with its citations, best first."""
    found: dict[int, list[tuple[Match, Reading]]] = {}
    for member, start in zip(pool.members, pool.starts.tolist(), strict=False):
        citations = member.by_source_article.get(article, [])
        if len(citations) > 40:  # a definitions article is cited everywhere
            citations = [citation for citation in citations if reach(citation, query) >= Reach.BELOW][:200]
        for citation in citations:
            reading = member.reading(citation)
            fits = match(query, reading, member.order.document.provisions[citation.position].path)
            found.setdefault(start + member.order.article_of[citation.position], []).append((fits, reading))
    for matches in found.values():
        matches.sort(key=lambda pair: -pair[0].weight)
    return found


def _shortlist(findings: Findings) -> Shortlist:
    pool, query = findings.pool, findings.query
    if not pool.members:
        return Shortlist(query, [], features.describe(findings, []))
    # Laws that barely touch the source, and 附則 for a main provision, must be much more alike to get a place.
    standing = (0.5 + np.minimum(pool.ties, 7) / 14)[pool.owners]
    standing *= np.where(
        (pool.parts == WHOLE_LAW) | pool.deleted, 0, np.where((pool.parts > 0) == (part_of(query.path) > 0), 1, 0.4)
    )
    merit = findings.similarity * standing
    slots = sorted(findings.weights, key=lambda slot: -findings.weights[slot])[:_MOST_CITING]
    slots += [slot + 1 for slot in slots[:2]]  # an answer often runs on into the next article
    slots += _best(merit, _MOST_SIMILAR)
    slots += [slot for slot in _best((merit + 0.01) * findings.in_place, _MOST_IN_PLACE) if findings.in_place[slot]]
    if findings.dense is not None:
        slots += _best(findings.dense * (standing > 0) * (0.7 + 0.3 * standing), _MOST_NEAR)
    slots = [slot for slot in dict.fromkeys(slots) if pool.parts[slot] != WHOLE_LAW and not pool.deleted[slot]]
    slots += [int(pool.starts[index + 1]) - 1 for index in _best(findings.law_merit, _MOST_LAWS)]
    candidates = [Candidate(*pool.locate(slot), findings.cited.get(slot, [])) for slot in slots]
    return Shortlist(query, candidates, features.describe(findings, slots))


def _best(values: Floats, count: int) -> list[int]:
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return [int(slot) for slot in top[np.argsort(-values[top], kind="stable")]]
