"""A keyword with what its sentence says about the matter delegated."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from legaldb.numerals import KANJI, to_int
from legaldb.values import Document, Level
from ml.delegation.keywords import INSTRUMENT, Keyword, KeywordKind

_BRACKET = re.compile("[（）]")
_VERB = re.compile(
    r"(?:又は[^、。]{0,20}?)?(?:(?:[での]|をも[つっ]て)(?:これを|別に)?(?:定め|指定す)る?|(?:ヲ以テ|ノ)之?ヲ?定ムル?)"
)
_SUBITEM = re.compile(r"\n([イ-ン])　[^\n]*(?:\n[^イ-ン\n][^\n]*)*$")
_GENERAL = re.compile(
    r"(?:この|本)(?:法律?|政令)(?:の規定)?[のをノヲ](?:実施|施行)(?:する|スル)?(?:の?ため|に[関つ]|ニ)|実施の?ため|を実施するため"
)
_REFERS = re.compile(rf"前項|(?<![条一二三四五六七八九十])第({KANJI})項")
_CLAUSE_BREAK = re.compile(r"[。\n\t「]|ほか、|外、|ただし、")
BLANK = "\x7f"


class Form(IntEnum):
    """How the sentence delegates."""

    NOUN = 0  # 政令で定める期間
    THING = 1  # …として政令で定めるもの
    MANNER = 2  # 政令で定めるところにより
    SUBJECT = 3  # …の額は、政令で定める。
    RESIDUAL = 4  # …に関し必要な事項は、政令で定める。
    GENERAL = 5  # この法律の実施のため必要な事項
    TRANSITION = 6  # 経過措置
    POWERS = 7  # 権限の委任
    COMMENCEMENT = 8  # 政令で定める日から施行する
    REWORDING = 9  # 技術的読替え


@lru_cache(maxsize=1 << 12)
def bracket_depths(text: str) -> tuple[tuple[int, int], ...]:
    """Each bracketed span, outer ones after those inside them."""
    opened, spans = [], []
    for match in _BRACKET.finditer(text):
        if match[0] == "（":
            opened.append(match.start())
        elif opened:
            spans.append((opened.pop(), match.end()))
    return tuple(spans)


def clause_around(text: str, at: int, before: int, after: int) -> tuple[str, int]:
    """The text near a point at that point's own depth of brackets, inner brackets blanked out; and where it starts."""
    first, last = max(0, at - before), at + after
    spans = [span for span in bracket_depths(text) if span[1] > first and span[0] < last] if "（" in text else []
    for start, end in spans:
        if start < at < end:
            first, last = max(first, start + 1), min(last, end - 1)
    clause = text[first:last]
    for start, end in spans:
        if not start < at < end and end > first and start < last:
            start, end = max(start, first) - first, min(end, last) - first
            clause = clause[:start] + BLANK * (end - start) + clause[end:]
    return clause, first


def wording(clause: str, start: int, end: int) -> tuple[str, str]:
    """What stands before an instrument's name, and what follows its で定める."""
    verb = _VERB.match(after := clause[end:].replace(BLANK, ""))
    before = _CLAUSE_BREAK.split(clause[:start].replace(BLANK, ""))[-1]
    after = re.split("[。\n\t」]", after[verb.end() if verb else 0 :], maxsplit=1)[0]
    return before.replace("つ", "っ"), after.replace("つ", "っ")


@dataclass(slots=True)
class Query:
    source: Document
    position: int
    keyword: Keyword
    words: str
    before: str
    after: str
    form: Form
    detail: str  # as a citation would name the keyword's place in the provision: イ, ただし書, 後段
    in_brackets: bool
    rivals: list["Query"]  # the provision's keywords for the same instrument in reading order, this one included

    @property
    def path(self) -> str:
        return self.source.provisions[self.position].path

    @property
    def text(self) -> str:
        return self.source.provisions[self.position].text

    @property
    def rival_order(self) -> int:
        return bisect_left(self.rivals, self.keyword, key=lambda rival: rival.keyword)

    @property
    def others(self) -> list["Query"]:
        """The nearest of its rivals, without itself."""
        at = self.rival_order
        return self.rivals[max(0, at - 4) : at] + self.rivals[at + 1 : at + 5]

    @property
    def article_keywords(self) -> int:
        """Roughly how many times the keyword's article delegates to the same instrument."""
        article = self.source.positions.get(self.path.partition("-p")[0], self.position)
        return sum(provision.text.count(self.words) for provision in self.source.subtree(article)[:80])

    @property
    def antecedent(self) -> str:
        """The paragraph that this one opens by referring to: 前項の届出をしようとする者は…"""
        home, _, rest = self.path.partition("-p")
        found, own = _REFERS.search(self.text, 0, 40), rest.partition("-")[0]
        if not found or not own.isdecimal():
            return ""
        return f"{home}-p{to_int(found[1]) if found[1] else int(own) - 1}"

    @property
    def matter(self) -> str:
        """The words that name what is delegated."""
        if self.form == Form.NOUN:
            return self.before[-14:] + "、" + self.after[:10]
        return self.after[6:][-40:] if self.form == Form.MANNER else self.before[-50:]

    @property
    def context(self) -> str:
        """The provision around the keyword. An item is read with the paragraph that introduces it."""
        lead = ""
        if self.source.provisions[self.position].level == Level.ITEM:
            lead = self.source.provisions[self.source.positions[self.path.rpartition("-")[0]]].text[-120:]
        start, end, _ = self.keyword
        return f"{lead}。{self.text[max(0, start - 200) : start]}、{self.text[end : end + 200]}"


def make_queries(source: Document, position: int, keywords: list[Keyword]) -> list[Query]:
    text = source.provisions[position].text
    commences = "施行期日" in source.provisions[position].heading or "から施行する" in text
    rivals: dict[str, list[Query]] = {}
    queries = []
    for keyword in keywords:
        start, end, kind = keyword
        # A person may mark all of 政令で定める; the instrument's name in it is what says where to look.
        if kind == KeywordKind.ORDER and (named := INSTRUMENT.search(text, start, end)):
            start, end = named.span()
        clause, first = clause_around(text, start, 300, 400)
        before, after = wording(clause, start - first, end - first)
        words = text[start:end]
        inside = first > max(0, start - 300)
        if inside and len(before) < 6:  # ごみ処理施設（政令で定めるものに限る。）
            outer, outer_first = clause_around(text, first - 1, 300, 1)
            before = wording(outer, first - 1 - outer_first, len(outer))[0] + before
        same = rivals.setdefault(words, [])
        query = Query(
            source,
            position,
            keyword,
            words,
            before,
            after,
            _form(before, after, commences),
            _detail(text, start),
            inside,
            same,
        )
        same.append(query)
        queries.append(query)
    return queries


def law_queries(source: Document, keywords: Mapping[int, list[Keyword]]) -> list[Query]:
    return [query for position, found in keywords.items() for query in make_queries(source, position, found)]


def _form(before: str, after: str, commences: bool) -> Form:
    if (
        after.startswith(("日から施行", "日から、", "日から適用"))
        or (commences and after.startswith("日"))
        or "施行期日" in before
        or "施行ノ期日" in before
    ):
        return Form.COMMENCEMENT
    if "読替え" in before[-12:]:
        return Form.REWORDING
    if after.startswith(("ところ", "所ニ", "手続に")):
        return Form.POWERS if "委任" in after and "権限" in before + after else Form.MANNER
    if after.startswith(("もの", "者")) and not after.startswith("ものとする"):
        return Form.THING
    if "経過措置" in before[-30:] or "経過措置を定め" in after:
        return Form.TRANSITION
    if after and not after.startswith(("、", "で、", "ものとする", "ことができる")):
        return Form.NOUN
    if _GENERAL.search(before):
        return Form.GENERAL
    return Form.RESIDUAL if "必要" in before[-14:] else Form.SUBJECT


def _detail(text: str, start: int) -> str:
    if subitem := _SUBITEM.search(text, max(0, start - 1500), start):
        return subitem[1]
    if "。ただし、" in text[:start]:
        return "ただし書"
    return "後段" if "。この場合" in text[:start] else ""
