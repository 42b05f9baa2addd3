"""Gold as the models see it, read from lines in the layout of an export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from legaldb import addresses
from legaldb.values import Document
from ml.delegation.keywords import Keyword, KeywordKind, find_keywords, with_span
from ml.delegation.query import Query, make_queries


@dataclass(frozen=True)
class LabelledKeyword:
    keyword: Keyword
    targets: frozenset[str]
    optional: bool  # it may be found or missed
    unsure: bool  # its targets are in doubt

    @property
    def ranked(self) -> bool:
        return self.keyword.kind == KeywordKind.ORDER and not (self.optional or self.unsure)


@dataclass
class LabelledProvision:
    document: Document
    position: int
    keywords: list[LabelledKeyword]
    rejected: list[Keyword]
    complete: bool  # it has no other keywords

    @property
    def address(self) -> str:
        return self.document.address(self.position)

    @property
    def text(self) -> str:
        return self.document.provisions[self.position].text

    def spans(self) -> list[Keyword]:
        """Its keywords: the labelled ones, and where the labels are incomplete, the patterns' too."""
        found = [] if self.complete else find_keywords(self.text, self.document.law_id)
        found = [keyword for keyword in found if keyword[:2] not in [other[:2] for other in self.rejected]]
        for labelled in self.keywords:
            found = with_span(found, labelled.keyword)
        return found

    def queries(self) -> Iterator[tuple[Query, LabelledKeyword]]:
        ranked = {labelled.keyword: labelled for labelled in self.keywords if labelled.ranked}
        return (
            (query, ranked[query.keyword])
            for query in make_queries(self.document, self.position, self.spans())
            if query.keyword in ranked
        )


def fold_of(law_id: str, folds: int, salt: str = "") -> int:
    """Folds go by source law, since one law's keywords resemble each other."""
    return crc32((salt + law_id).encode()) % folds


def by_law(lines: Iterable[Mapping[str, Any]]) -> dict[str, list[Mapping[str, Any]]]:
    laws = defaultdict(list)
    for line in lines:
        laws[addresses.split(line["source"])[0]].append(line)
    return dict(sorted(laws.items()))


def read_label(document: Document, line: Mapping[str, Any]) -> LabelledProvision | None:
    """None where the line is about a provision or words that this text does not have."""
    position = document.positions.get(addresses.split(line["source"])[1])
    if position is None or line.get("text", text := document.provisions[position].text) != text:
        return None
    keywords, rejected = [], []
    for entry in (*line["keywords"], *line.get("rejected", ())):
        *before, _ = text.split(entry["keyword"], entry.get("nth", 0) + 1)
        start = entry.get("start", len(entry["keyword"].join(before)))
        if not text.startswith(entry["keyword"], start) or len(before) <= entry.get("nth", 0):
            return None
        keyword = Keyword(start, start + len(entry["keyword"]), KeywordKind(entry["kind"]))
        if entry not in line["keywords"]:
            rejected.append(keyword)
            continue
        sole = {address + "-p1": address for address in entry.get("sole_paragraph", ())}
        targets = frozenset(sole.get(target, target) for target in entry.get("targets", ()))
        # An answer about a target since amended says nothing of today's ranking.
        unsure = entry.get("unsure", False) or entry.get("status", "current") != "current"
        keywords.append(LabelledKeyword(keyword, targets, entry.get("optional", False), unsure))
    return LabelledProvision(document, position, keywords, rejected, line.get("complete", True))
