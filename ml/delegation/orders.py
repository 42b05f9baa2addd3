"""A lower law made ready for searching, and what its citations say about one higher law."""

import re
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from legaldb import addresses
from legaldb.values import Basis, Citation, Document, Level
from ml.bigrams import Floats, vectorise
from ml.delegation.keywords import INSTRUMENT
from ml.delegation.query import BLANK, clause_around, wording

VIEWS = ("body", "lead", "heading", "division")
_LISTED = re.compile(
    r"(?:[、・]|及び|並びに|又は|若しくは|から|まで|ただし書|本文|[前後]段|各号|列記以外の部分|附則|同?[法令]|[第同][一二三四五六七八九十百千]*[条項号]"
    r"|の[一二三四五六七八九十]+|[イ-ン](?![ァ-ー])|の?表|の項|の?[上中下]欄)*"
)
_DELEGATED = re.compile(r"(?:又は[^、。]{0,20}?)?(?:[での]定め|で指定|で特別|ヲ以テ|ノ定ム)")


class Outline:
    """A law's articles in order. In a law or 附則 without articles, paragraphs stand in for them."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.positions: list[int] = []
        self.divisions: list[str] = []
        self.article_of = [-1] * len(document.provisions)
        titles: list[tuple[int, str]] = []
        for position, provision in enumerate(document.provisions):
            if provision.level == Level.DIVISION:
                titles.append((position + provision.size, provision.number.partition("　")[2]))
            elif self.article_of[position] < 0 and provision.level in (Level.ARTICLE, Level.PARAGRAPH):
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
        provisions = document.provisions
        paths = [provisions[position].path for position in self.positions]
        # 0 in the main provision, 1 in the law's own 附則, 2 in an amending law's.
        self.parts = np.array([path.startswith("s") + (path[0] == "s" and path[1] != "0") for path in paths], np.int8)
        bodies = [
            "、".join(provision.text for provision in document.subtree(position)[:30])[: 300 if part == 2 else 1200]
            for position, part in zip(self.positions, self.parts, strict=True)
        ]
        leads = [provisions[self.lead(article)].text[:160] for article in range(len(paths))]
        views = zip(bodies, leads, self.headings, self.divisions, strict=True)
        # One row for each view of each article, then one for the title.
        self.vectors = vectorise([text for texts in views for text in texts] + [document.title, "", "", ""], idf)


class Use(IntEnum):
    """What a citation is made for, weakest first."""

    APPLIED = 0  # …において準用する, or quoted for rewording
    OTHER = 1
    DEFINITION = 2  # …に規定する者
    POSSESSIVE = 3  # …の許可
    UNDER = 4  # …の規定により, …の規定による届出
    DISTANT_ECHO = 5  # …に規定する者で政令で定めるもの
    ECHO = 6  # …の政令で定める期間


@dataclass(slots=True)
class Reading:
    """A citation with the sentence around it."""

    citation: Citation
    use: Use
    end: int  # of the whole phrase, for showing
    instrument: str  # that the echo names
    before: str  # the echo's words before the instrument, and after its で定める
    after: str
    follows: str  # the words after the citation
    opens: bool  # the provision begins with it
    topic: bool  # the sentence is about it: …は、
    in_brackets: bool
    applied: bool  # …において準用する法第五条
    listed: bool


def read_citation(document: Document, citation: Citation) -> Reading:
    text = document.provisions[citation.position].text
    clause, first = clause_around(text, citation.end - 1, 200, 700)
    if text.startswith("（", citation.start) or citation.start < first:
        clause, first = text[citation.start : citation.end + 300], citation.start
    lead = clause[: max(0, citation.start - first)].replace(BLANK, "")
    rest = clause[citation.end - first :]
    squeezed = re.split("[。\n\t]", rest.replace(BLANK, ""), maxsplit=1)[0]
    listing = _LISTED.match(squeezed)
    follows = squeezed[listing.end() if listing else 0 :]
    use = _use(follows)
    instrument = before = after = ""
    echo = next((m for m in INSTRUMENT.finditer(follows, 0, 220) if _DELEGATED.match(follows, m.end())), None)
    gap = follows[: echo.start()] if echo else ""
    if echo and use > Use.OTHER and "は、" not in gap and not re.search("[条項号](?:の|に規定する)$", gap):
        use = (
            Use.ECHO
            if gap in ("の", "ノ", "に規定する", "の規定により", "の規定による", "の規定に基づき")
            else Use.DISTANT_ECHO
        )
        instrument = echo[0]
        before, after = wording(follows, *echo.span())
    if text.rfind("「", 0, citation.start) > text.rfind("」", 0, citation.start):
        use = Use.APPLIED
    said = after if instrument else follows
    topic = re.match(r"[^、]{0,60}(?:は|には|については)(?:、|$)", said) is not None
    end = citation.end
    if use == Use.ECHO and (
        shown := re.compile(re.escape(instrument) + r"[での]定める[一-鿿]{0,8}").search(text, end, end + 120)
    ):
        end = shown.end()
    opens = len(_LISTED.sub("", lead)) < 12 and not text[: citation.start].count("\n")
    inside = first > max(0, citation.end - 201)
    listed = (
        bool(listing and listing.end() > 3) or lead.endswith(("、", "及び", "又は", "並びに", "若しくは")) and not opens
    )
    return Reading(
        citation,
        use,
        end,
        instrument,
        before,
        after,
        follows[:60],
        opens and not inside,
        topic,
        inside,
        lead.endswith(("準用する", "適用する", "適用される")),
        listed,
    )


def _use(follows: str) -> Use:
    if follows.startswith(
        ("において準用", "の規定により読み替え", "において読み替え", "中「", "の規定の適用", "の規定を準用")
    ):
        return Use.APPLIED
    if follows.startswith(("の規定によ", "の規定に基", "ノ規定ニ")):
        return Use.UNDER
    if follows.startswith(("に規定する", "に掲げる", "に定める")):
        return Use.DEFINITION
    return Use.POSSESSIVE if follows.startswith(("の", "ノ")) else Use.OTHER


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
                citation = citation._replace(  # noqa: PLW2901
                    path=citation.path.replace("s0", supplement), through=citation.through.replace("s0", supplement)
                )
            if citation.position == 0:
                self.front.append(citation)
            elif (article := order.article_of[citation.position]) >= 0 and citation.path:
                self._place(citation, article, source)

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
