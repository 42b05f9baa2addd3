"""The lower laws in which a keyword's answer may lie."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from legaldb.addresses import part_of
from legaldb.values import Basis, Document
from ml.bigrams import Floats
from ml.delegation.corpus import Corpus, DenseSearch, Hit, LowerLaw
from ml.delegation.instruments import Fit, fit, wanted_class
from ml.delegation.orders import VIEWS, Member, Order, Outline
from ml.delegation.query import Query

WHOLE_LAW = 3  # among the values of `Order.parts`
_CACHED_PROVISIONS = 150_000
_MOST_MEMBERS, _MOST_ECHOING = 40, 10
_FEW_ARTICLES = 10  # with fewer in the family, the whole corpus is searched too


class Library:
    """Orders made ready for searching, of which the most recently used are kept."""

    def __init__(self, corpus: Corpus, idf: Floats, dense: DenseSearch | None = None) -> None:
        self.corpus, self.idf, self.dense = corpus, idf, dense
        self.citations = True  # turned off to measure what citations of provisions are worth
        self._orders: OrderedDict[str, Order] = OrderedDict()
        self._size = 0

    def order(self, law_id: str) -> Order:
        if law_id not in self._orders:
            order = self._orders[law_id] = Order(self.corpus.document(law_id), self.idf)
            if self.dense:
                order.embeddings = self.dense.stored(law_id, [*order.positions, 0])
            self._size += len(order.article_of)
            while self._size > _CACHED_PROVISIONS and len(self._orders) > 1:
                self._size -= len(self._orders.popitem(last=False)[1].article_of)
        self._orders.move_to_end(law_id)
        return self._orders[law_id]


@dataclass
class Pool:
    """The members that one keyword can mean, with their articles in one matrix.

    Each member has a run of slots: one for each article, and a last one for the law as a whole.
    """

    members: list[Member]
    fits: list[Fit]

    def __post_init__(self) -> None:
        sizes = [len(member.order.positions) + 1 for member in self.members]
        self.starts = np.cumsum([0, *sizes])
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        self.ties = np.array([strength(member.basis) for member in self.members])
        if self.members:
            self.parts = np.concatenate([np.append(member.order.parts, WHOLE_LAW) for member in self.members])
            self.deleted = np.concatenate([np.append(member.order.deleted, False) for member in self.members])
            self.anchors = np.concatenate([np.append(member.anchors, np.nan) for member in self.members])
            self.anchor_before = np.concatenate([_last_before(np.append(m.anchors, np.nan)) for m in self.members])
            self.anchor_after = np.concatenate(
                [_last_before(np.append(m.anchors, np.nan)[::-1])[::-1] for m in self.members]
            )

    def locate(self, slot: int) -> tuple[Member, int]:
        """A slot's member and article, which is -1 for the law as a whole."""
        owner = self.owners[slot]
        return self.members[owner], -1 if self.parts[slot] == WHOLE_LAW else slot - int(self.starts[owner])

    @cached_property
    def vectors(self) -> sparse.csr_array:
        return sparse.vstack([member.order.vectors for member in self.members], format="csr").T.tocsr()

    @cached_property
    def embeddings(self) -> Floats:
        return np.vstack([member.order.embeddings for member in self.members if member.order.embeddings is not None])

    def similarities(self, queries: sparse.csr_array) -> Floats:
        """Cosines by query row, slot and view."""
        return np.asarray((queries @ self.vectors).toarray()).reshape(queries.shape[0], -1, len(VIEWS))


def _last_before(anchors: Floats) -> Floats:
    known = np.maximum.accumulate(np.where(np.isnan(anchors), -1, np.arange(len(anchors))))
    shifted = np.append(-1, known[:-1])
    return np.where(shifted >= 0, anchors[shifted], np.nan)


def strength(basis: Basis) -> int:
    return 4 * basis.by_title + 3 * basis.by_enactment + 2 * basis.by_alias + min(basis.answers, 2)


class Family:
    """The orders under one law."""

    def __init__(self, source: Document, library: Library) -> None:
        self.outline = Outline(source)
        self.library = library
        self._lower: dict[str, list[LowerLaw]] = {}
        self._members: dict[tuple[str, Basis, str], Member] = {}
        self._pools: dict[tuple[tuple[int, ...], tuple[Fit, ...]], Pool] = {}
        self._chosen: dict[tuple[str, str], tuple[str, list[LowerLaw]]] = {}

    def pool(self, query: Query, nearest: Sequence[Hit] = (), widen: bool = True) -> Pool:
        """`nearest` is what dense search found in the whole corpus; `widen` lets a small family take in strangers."""
        supplement = query.path.partition("-")[0] if part_of(query.path) == 2 else ""
        if (query.words, supplement) not in self._chosen:
            self._chosen[query.words, supplement] = self._choose(query.words, supplement)
        cited, laws = self._chosen[query.words, supplement]
        members = [self._member(law, cited, supplement) for law in laws]
        if widen and sum(len(member.order.positions) + 1 for member in members) < _FEW_ARTICLES:
            members += self._strangers(query, nearest, cited, {law.law_id for law in laws})
        fits = tuple(fit(query.words, m.order.document.law_id, m.order.document.number) for m in members)
        key = (tuple(map(id, members)), fits)
        if key not in self._pools:
            self._pools[key] = Pool(members, list(fits))
        return self._pools[key]

    def _citing(self, cited: str) -> list[LowerLaw]:
        if cited not in self._lower:
            self._lower[cited] = self.library.corpus.citing(cited)
        return self._lower[cited]

    def _choose(self, words: str, supplement: str) -> tuple[str, list[LowerLaw]]:
        """What citations call the source, and the orders worth reading, most closely tied first."""
        source, corpus = self.outline.document, self.library.corpus
        cited = source.law_id
        laws = list(self._citing(cited))
        if supplement:
            cited = corpus.amender(source.provisions[source.positions[supplement]].label[3:-1])
            own = [law._replace(basis=law.basis._replace(citations=0, answers=0)) for law in laws if law.basis.by_title]
            laws = self._citing(cited) + sorted(own, key=lambda law: law.law_id)[:4]
        # A cabinet order's ordinances may name only the act above it.
        for parent in corpus.parents(source.law_id):
            siblings = [law for law in self._citing(parent) if law.basis.by_title]
            laws += [law._replace(basis=Basis(cited, False, False, True, 0, 0)) for law in siblings[:8]]
        ranked: dict[str, tuple[int, LowerLaw]] = {}
        for law in laws:
            suits, tie = fit(words, law.law_id, law.number), strength(law.basis)
            if law.law_id != source.law_id and suits > (Fit.NO if tie > 3 else Fit.OTHER_BODY):
                ranked.setdefault(law.law_id, (tie, law))
        ordered = sorted(ranked.values(), key=lambda entry: (-entry[0], -entry[1].basis.citations, entry[1].law_id))
        tied = [law for tie, law in ordered if tie > 2][:_MOST_MEMBERS]
        # An order that only echoes the source mostly does so for another act that applies it (準用).
        tied += [law for tie, law in ordered if 0 < tie <= 2][:_MOST_ECHOING]
        # Orders shared by many acts, such as 組合等登記令, do no more than mention each.
        return cited, tied + [law for tie, law in ordered if not tie][: 3 if tied else 6]

    def _strangers(self, query: Query, nearest: Sequence[Hit], cited: str, known: set[str]) -> list[Member]:
        source = self.outline.document
        hits = self.library.corpus.similar(source.title + query.context[:300], wanted_class(query.words), 12)
        hits = [hit for hit in nearest if fit(query.words, hit.law_id, "")][:1] + hits
        law_ids = [
            law for law in dict.fromkeys(hit.law_id for hit in hits) if law not in known and law != source.law_id
        ]
        basis = Basis(cited, False, False, False, 0, 0)
        members: list[Member] = []
        for law_id in law_ids:
            if sum(len(member.order.positions) + 1 for member in members) < _FEW_ARTICLES:
                members.append(self._member(LowerLaw(law_id, "", basis), cited, ""))
        return members

    def _member(self, law: LowerLaw, cited: str, supplement: str) -> Member:
        # One order can be a stranger to one keyword and family to the next.
        key = (law.law_id, law.basis, supplement)
        if key not in self._members:
            citations = (
                self.library.corpus.citations(law.law_id, cited)
                if law.basis.citations and self.library.citations
                else []
            )
            order = self.library.order(law.law_id)
            self._members[key] = Member(order, law.basis, citations, self.outline, supplement)
        return self._members[key]
