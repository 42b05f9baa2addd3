"""Why a target is suggested, as spans that the screen can mark and name."""

import re
from typing import NotRequired, TypedDict

from ml.delegation.candidates import Candidate
from ml.delegation.matching import Reach, reach, shared_start
from ml.delegation.query import Query
from ml.delegation.readings import Reading

_TERM = re.compile(r"(?:(?![第前同次][一二三四五六七八九十百千条項号各])[ァ-ー一-鿿々]){2,}")
_STOCK = re.compile(
    r"規定|場合|必要|事項|法律|当該|以下|前項|[一二三四五六七八九十百千条項号]+$|.*(?:令|大臣|知事|長官|市町村長)$"
)
_TRIMMED = re.compile(r"[ァ-ー一-鿿々].*[ァ-ー一-鿿々]")
_LONGEST_PHRASE = 40


class Evidence(TypedDict):
    """`quote` is the text from `start` to `end` of the provision at `address`."""

    type: str  # citation, enactment or phrase
    address: str
    start: int
    end: int
    quote: str
    source_start: NotRequired[int]  # where a phrase stands in the keyword's provision


def terms(query: Query) -> list[tuple[str, int]]:
    """The content words near the keyword and where they stand, longest first."""
    start, end, _ = query.keyword
    found = [
        (m[0], m.start()) for m in _TERM.finditer(query.text, max(0, start - 150), end + 100) if not _STOCK.match(m[0])
    ]
    return sorted(found, key=lambda term: (-len(term[0]), abs(term[1] - start)))[:8]


def explain(query: Query, words: list[tuple[str, int]], candidate: Candidate, position: int) -> list[Evidence]:
    document = candidate.member.order.document
    found: list[Evidence] = []

    def span(kind: str, at: int, start: int, end: int) -> Evidence:
        quote = document.provisions[at].text[start:end]
        return Evidence(type=kind, address=document.address(at), start=start, end=end, quote=quote)

    lead = (
        position
        if position != candidate.position or candidate.article < 0
        else candidate.member.order.lead(candidate.article)
    )
    last = position + document.provisions[position].size
    inside: list[Reading] = [
        reading for _, reading in candidate.matches if position <= reading.citation.position <= last
    ]
    if inside:
        lead = inside[0].citation.position
        found.append(span("citation", lead, inside[0].citation.start, inside[0].citation.end))
    elif candidate.article < 0 and candidate.member.front:
        basis = max(
            candidate.member.front, key=lambda citation: (reach(citation, query) >= Reach.ABOVE, -citation.start)
        )
        # A citation of some other article shows only which act the order rests on.
        named = document.provisions[0].text.find("第", basis.start + len(query.source.title), basis.end)
        closes = document.provisions[0].text.find("）", basis.start, basis.end)
        whole = reach(basis, query) >= Reach.ABOVE or named < 0
        found.append(span("enactment", 0, basis.start, basis.end if whole else closes + 1 if closes > 0 else named))

    text = document.provisions[lead].text[:600]
    for word, source_at in words:
        at = text.find(word, found[0]["end"] if found else 0)
        if at >= 0:
            # Grow the match as far as the two texts agree.
            floor = found[0]["end"] if found else 0
            left = shared_start(
                text[max(floor, at - 20) : at][::-1], query.text[max(0, source_at - 20) : source_at][::-1]
            )
            right = shared_start(text[at : at + _LONGEST_PHRASE], query.text[source_at : source_at + _LONGEST_PHRASE])
            if phrase := _TRIMMED.search(text, at - left, at + right):
                found.append(span("phrase", lead, *phrase.span()))
                found[-1]["source_start"] = source_at + phrase.start() - at
            break
    return found
