"""A lower law made ready for searching, and what its citations say about one higher law."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from scipy import sparse

from legaldb import addresses
from legaldb.addresses import part_of
from legaldb.values import Basis, Citation, Document, Level
from ml.bigrams import Floats, vectorise
from ml.delegation.readings import Reading, read_citation

VIEWS = ("body", "lead", "heading", "division")


class Outline:
    """A law's articles in order. In a law or 附則 without articles, paragraphs (or stray items) stand in for them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.positions: list[int] = []
        self.divisions: list[str] = []
        self.article_of = [-1] * len(document.provisions)
        titles: list[tuple[int, str]] = []
        for position, provision in enumerate(document.provisions):
            if provision.level == Level.DIVISION:
                titles.append((position + provision.size, provision.number.partition("　")[2]))
            elif self.article_of[position] < 0 and provision.level in (Level.ARTICLE, Level.PARAGRAPH, Level.ITEM):
                titles = [title for title in titles if title[0] >= position]
                self.article_of[position : position + provision.size + 1] = [len(self.positions)] * (provision.size + 1)
                self.positions.append(position)
                self.divisions.append("、".join(title for _, title in titles[-2:]))

    @cached_property
    def headings(self) -> list[str]:
        """An article without a heading shares the one before it."""
        headings: list[str] = []
        for position in self.positions:
            provision = self.document.provisions[position]
            shares = headings and provision.level == Level.ARTICLE and not provision.path.startswith("s")
            headings.append(provision.heading or (headings[-1] if shares else ""))
        return headings

    def paragraphs(self, article: int) -> list[int]:
        position = self.positions[article]
        subtree = self.document.subtree(position)
        return [position + step for step, provision in enumerate(subtree) if provision.level == Level.PARAGRAPH]

    def lead(self, article: int) -> int:
        """The position of an article's first paragraph."""
        position = self.positions[article]
        provision = self.document.provisions[position]
        return position + 1 if provision.level == Level.ARTICLE and provision.size else position


class Order(Outline):
    def __init__(self, document: Document, idf: Floats) -> None:
        super().__init__(document)
        self.idf = idf
        self.parts = np.array([part_of(document.provisions[position].path) for position in self.positions], np.int8)
        self.deleted = np.array(
            [document.provisions[self.lead(index)].text == "削除" for index in range(len(self.positions))], bool
        )
        self.embeddings: Floats | None = None

    @cached_property
    def vectors(self) -> sparse.csr_array:
        """A row for each view of each article, then as many for the law as a whole."""
        document = self.document
        bodies = [
            "、".join(provision.text for provision in document.subtree(position)[:30])[: 300 if part == 2 else 1200]
            for position, part in zip(self.positions, self.parts, strict=True)
        ]
        leads = [document.provisions[self.lead(article)].text[:160] for article in range(len(bodies))]
        views = zip(bodies, leads, self.headings, self.divisions, strict=True)
        contents = "、".join(self.headings[: min(40, int((self.parts == 0).sum()))])
        return vectorise([text for texts in views for text in texts] + [document.title, "", contents, ""], self.idf)


class Member:
    """An order seen from one higher law, or from the 附則 of one amending law."""

    def __init__(self, order: Order, basis: Basis, citations: list[Citation], source: Outline, supplement: str) -> None:
        self.order, self.basis = order, basis
        self.front: list[Citation] = []  # in the title and enacting clause
        self.by_source_article: dict[int, list[Citation]] = defaultdict(list)
        self.by_article: dict[int, list[Citation]] = defaultdict(list)
        # For each article of the order, the article of the source that it first cites.
        self.anchors = np.full(len(order.positions), np.nan, np.float32)
        self._readings: dict[Citation, Reading] = {}
        for citation in citations:
            if supplement:  # the amending law's 附則第五条 is, in the source, under that law's key
                if not citation.path.startswith("s0") and citation.position:
                    continue
                citation = citation._replace(
                    path=citation.path.replace("s0", supplement), through=citation.through.replace("s0", supplement)
                )
            if citation.position == 0:
                self.front.append(citation)
            elif (article := order.article_of[citation.position]) >= 0 and citation.path:
                self._place(citation, article, source)
        self.size = int((order.parts == 0).sum())  # articles in the main provision
        self.anchored = len(set(self.anchors[~np.isnan(self.anchors)].tolist()))  # source articles that they open with

    def _place(self, citation: Citation, article: int, source: Outline) -> None:
        self.by_article[article].append(citation)
        first = _source_article(source, citation.path)
        if first < 0:
            return
        last = _source_article(source, citation.through) if citation.through else first
        for cited in range(first, max(first, min(last, first + 30)) + 1):
            self.by_source_article[cited].append(citation)
        if np.isnan(self.anchors[article]) and citation.position == self.order.lead(article) and citation.start < 120:
            self.anchors[article] = first

    def reading(self, citation: Citation) -> Reading:
        if citation not in self._readings:
            self._readings[citation] = read_citation(self.order.document, citation)
        return self._readings[citation]


def _source_article(source: Outline, path: str) -> int:
    positions = source.document.positions
    while path and path not in positions:
        path = addresses.parent(path)
    return source.article_of[positions[path]] if path else -1
