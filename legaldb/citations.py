"""Finds and resolves the citations that one law makes of others.

Drafters name a law once in full with its number, often define a short name (以下「法」という), and then
lean on context: 同法, 同条, and lists in which only the first entry names the law.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from legaldb.addresses import order
from legaldb.law_numbers import parse_law_number
from legaldb.numerals import KANJI, to_num
from legaldb.values import Basis, Citation, Document, Level, cited_title

_BRANCH = rf"(?:[のノ]{KANJI}(?![一二三四五六七八九十百千部般定年月日倍分]|以[上下内]の))*"
_ARTICLE = rf"第{KANJI}条{_BRANCH}|[同前次]条(?![例約件])|前{KANJI}条"
_PARAGRAPH = rf"第{KANJI}項|[同前次]項|前(?:{KANJI}|各)項"
_ITEM = rf"第{KANJI}号(?!(?:の{KANJI})*[様書]式){_BRANCH}|[同前次]号|前(?:{KANJI}|各)号"
_DETAIL = (
    r"ただし書|但書|本文|[前後]段|各号(?:列記以外の部分)?|[イロハニホヘトチリヌルヲワカヨタレソツネナラム](?![ァ-ー])"
)
_TOKEN = re.compile(
    rf"(?=[（）第同前次附])(?:(?P<open>（)(?P<number>(?:明治|大正|昭和|平成|令和)[^（）。]{{3,200}}?号(?=[）。、]))?|(?P<close>）)|"
    rf"(?=(?:附則)?(?:{_ARTICLE}|{_PARAGRAPH}|{_ITEM}))(?P<supplement>附則)?"
    rf"(?P<article>{_ARTICLE})?(?P<paragraph>{_PARAGRAPH})?(?P<item>{_ITEM})?(?P<detail>{_DETAIL})?)"
)
_JOINT = re.compile(
    r"(?:まで)?(?:[、・]|及び|並びに|又は|若しくは|[ァ-ン](?![ァ-ー])|ただし書|[前後]段|まで|から|乃至){1,12}"
)
_ALIAS = re.compile(r"(?:[^（）。「]{0,200}。)?以下[^（）。「]{0,120}「([^「」]{1,60})」と(?:いう|略)")
_ERA = re.compile("明治|大正|昭和|平成|令和")
_NAME = re.compile(r"[一-鿿々ァ-ー]{1,60}$")
# The end of a title with kana in it. Where such a title starts, only the catalogue can tell.
_LONG_NAME = re.compile(r"[^、。「」（）\s]{0,14}(?:する|定める|ための)[一-鿿]{2,9}$")
_NAME_ENDINGS = frozenset("法律令則程約例示定置")
_TITLE_NOUNS = ("法律", "政令", "省令", "内閣府令", "命令", "規則", "特別措置法", "臨時措置法")
_SAME_LAW = re.compile(r"同(?:法律?|[政省府勅]?令|規則|施行令|施行規則)$")
# Kanji that end the word before a law's name without being part of the name: その他民法, 第三条中民法.
_WORD_ENDINGS = frozenset("他中該上後前新等条項号時際間日来降当額者合び表")
_ANSWER = re.compile(r"(?:（[^（）]{0,300}）)?(?:の|に規定する)[^。、（]{0,40}?(?:令|規則)[での]定め")
# The laws of Okinawa before its reversion share their titles with Japan's.
_RYUKYU_NUMBER = re.compile(r"（千九百[一二三四五六七八九十]+年(?:立法|規則)第")
_OKINAWAN = "沖縄の"
_APPLIES = re.compile("において(?:読み替えて)?準用する(?!場合)")
_PLAIN_ALIASES = {"法", "令", "施行令", "政令"}
_OWN = ""  # stands for the citing law itself


class Catalogue:
    """The laws that a citation can resolve to, by title and by the key of their number."""

    def __init__(self, titles: Mapping[str, str], numbers: Mapping[str, str]) -> None:
        self.titles, self.numbers = titles, numbers
        self.ids = {*titles.values(), *numbers.values()}
        self._search = AhoCorasick(list(titles), matchkind=MatchKind.LeftmostLongest)
        self._by_ending: dict[str, set[int]] = {}
        for title in titles:
            self._by_ending.setdefault(title[-5:], set()).add(len(title))

    def title_ending_at(self, text: str, end: int) -> str:
        """The longest known title that ends here."""
        lengths = self._by_ending.get(text[max(0, end - 5) : end], ())
        for length in (*sorted(lengths, reverse=True), 4, 3, 2):
            if length <= end and text[end - length : end] in self.titles:
                return text[end - length : end]
        return ""

    def titles_in(self, text: str) -> Iterator[tuple[int, int]]:
        return ((start, end) for _, start, end in self._search.find_matches_as_indexes(text))


class _Place(NamedTuple):
    law: str
    supplement: str = ""
    article: str = ""
    paragraph: str = ""
    item: str = ""

    @property
    def path(self) -> str:
        # An item of an article with one paragraph is cited without 第一項.
        paragraph = self.paragraph or ("p1" if self.item else "")
        return "-".join(step for step in (self.supplement, self.article, paragraph, self.item) if step)


@dataclass
class _Clause:
    """The state of reading at one depth of brackets."""

    place: _Place | None = None  # the last thing cited, which a list may continue
    end: int = -1  # where it ended, with any brackets after it
    named_at: int = -1  # where its name began, if it was a bare law
    row: int = -1  # its row among the citations found
    outer: _Place | None = None  # what the brackets qualify: 法第五条（第二項を除く。）
    host: _Place | None = None  # what applies the law being listed: 法第五条において準用する会社法第九条

    def follow(self, text: str, start: int) -> None:
        """A law is named at `start`."""
        if self.place and _APPLIES.fullmatch(text, self.end, start):
            self.host = self.host or self.place
        else:
            self.host = None

    def resumes_host(self, text: str, token: re.Match[str]) -> bool:
        """A list leaves the applied law where its numbers go back, or where an entry applies something in turn."""
        if not (self.host and self.place and token["article"] and not token["supplement"]):
            return False
        number = order(to_num(token["article"]))
        goes_back = not self.place.supplement and number < order(self.place.article)
        return number >= order(self.host.article) and (goes_back or bool(_APPLIES.match(text, token.end())))


@dataclass
class _Reader:
    document: Document
    catalogue: Catalogue
    found: list[Citation] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    plain: set[str] = field(default_factory=set)  # laws called just 法 or 令
    recent: dict[str, _Place] = field(default_factory=dict)  # what 同条, 同項 and 同号 mean now
    recent_laws: dict[bool, str] = field(default_factory=dict)  # what 同法 (True) and 同令 mean now
    named_in: dict[bool, int] = field(default_factory=dict)  # the provision that last named such a law

    def read(self) -> None:
        self.read_front()
        main_aliases = self.aliases
        for position, provision in enumerate(self.document.provisions):
            if provision.level == Level.SUPPLEMENT:  # short names defined in a 附則 end with it
                self.aliases = dict(main_aliases)
            if provision.level in (Level.ARTICLE, Level.PARAGRAPH):
                self.recent.clear()
            if provision.text:
                self.read_text(position, provision.text)
            if position == 0 and (acts := [c for c in self.found if c.cited[3:5] in ("AC", "法律")]):
                self.aliases.setdefault("法", min(acts).cited)

    def read_front(self) -> None:
        """A title or enacting clause names its parent act with no article or number to mark the spot."""
        text, title = self.document.provisions[0].text, cited_title(self.document.title)
        masked = f"\0{title[1:-1]}\0"[: len(title)]  # or the longest match would be its own title
        hidden = text.replace(title, masked)
        parents = {*self.catalogue.titles_in(hidden), *self.catalogue.titles_in(title[:-1])}
        for start, end in sorted(parents):
            law = self.catalogue.titles[text[start:end]]
            inside_word = start > 0 and _NAME.fullmatch(hidden[start - 1].replace("\0", title[0]))
            if not inside_word and law != self.document.law_id and text[end : end + 1] not in ("（", "第"):
                self.found.append(Citation(0, start, end, law, "", "", ""))
        if parent := re.match(r"(.+?(?:法|法律))(?:施行|の施行|に基づく|第)", title):
            # Old orders use 法 and 令 without ever defining them.
            for alias, name in (("法", parent[1]), ("令", parent[1] + "施行令")):
                law = self.catalogue.titles.get(name, name)
                if name != title:
                    self.aliases[alias] = law
            if parent[1] not in self.catalogue.titles:
                self.found.append(Citation(0, 0, len(parent[1]), parent[1], "", "", ""))

    def read_text(self, position: int, text: str) -> None:
        clauses = [_Clause()]
        for token in _TOKEN.finditer(text):
            clause = clauses[-1]
            if token["open"]:
                self.read_bracket(position, text, token, clause)
                clauses.append(_Clause(outer=clause.place if clause.end == token.start() else None))
            elif not token["close"]:
                self.read_locator(position, text, token, clause)
            elif len(clauses) > 1 and clauses.pop().outer:
                clauses[-1].end = token.end()

    def read_bracket(self, position: int, text: str, token: re.Match[str], clause: _Clause) -> None:
        """The brackets after a law's name may give its number and a short name."""
        at = token.start()
        number = parse_law_number(token["number"]) if token["number"] else None
        if not number and (not at or text[at - 1] not in _NAME_ENDINGS):
            return
        alias = _ALIAS.match(text, at + 1)
        law, start = self.name_ending_at(text, at)
        if _RYUKYU_NUMBER.match(text, at):
            law = _OKINAWAN + text[start:at]
        elif number and not _is_former(text, start):
            known = self.catalogue.numbers.get(number.key)
            if law != known and start < at and len(name := text[start:at]) > 2:
                self.aliases[name] = known or number.key  # a former title, or a law that is not imported
            law = known or number.key
        elif not (alias and (start < at or alias[1][-1] in _NAME_ENDINGS)):
            return
        law = law or (alias[1] if alias else "")
        if alias:
            self.aliases[alias[1]] = law
            if alias[1] in _PLAIN_ALIASES:
                self.plain.add(law)
        self.recall(position, text[start:at], law)
        clause.follow(text, start)
        clause.place, clause.end, clause.named_at = _Place(law), at, start
        clause.row = self.add(Citation(position, start, token.end(), law, "", "", ""))

    def read_locator(self, position: int, text: str, token: re.Match[str], clause: _Clause) -> None:
        start = at = token.start()
        steps = (token["article"] or "", token["paragraph"] or "", token["item"] or "")
        first = steps[0] or steps[1] or steps[2]
        joint = clause.place and _JOINT.fullmatch(text, clause.end, at)
        if first[0] == "同":
            base = self.recent.get(first[1], _Place(_OWN))
        elif first[0] != "第":
            base = _Place(_OWN)
        elif clause.place and clause.end == at:
            base = clause.place
            if clause.named_at >= 0 and clause.row == len(self.found) - 1 >= 0:
                start = self.found.pop().start  # the mention of the law becomes this citation
        elif at and text[at - 1] in _NAME_ENDINGS:
            law, start = self.name_ending_at(text, at)
            if first == steps[2] and law not in self.catalogue.ids:
                self.read_serial(position, text, start, token.end("item"), clause)
                return
            base = _Place(law or text[max(0, at - 20) : at])
            self.recall(position, text[start:at] or text[at - 1], base.law)
            clause.follow(text, start)
        elif joint and clause.host and clause.resumes_host(text, token):
            base, clause.host = clause.host, None
        elif joint and clause.place:
            base = clause.place
        else:
            base = clause.outer if clause.outer and not steps[0] else _Place(_OWN)
            clause.host = None

        place = _descend(base, bool(token["supplement"]), steps)
        for unit, step in zip("条項号", steps, strict=True):
            if step:
                self.recent[unit] = place
        ends_range = joint and joint[0].endswith(("から", "乃至")) and clause.row >= 0
        if ends_range and self.found[clause.row].cited == place.law:
            self.found[clause.row] = self.found[clause.row]._replace(end=token.end(), through=place.path)
        else:
            clause.row = self.add(
                Citation(position, start, token.end(), place.law, place.path, "", token["detail"] or "")
            )
        clause.place, clause.end, clause.named_at = place, token.end(), -1

    def read_serial(self, position: int, text: str, start: int, end: int, clause: _Clause) -> None:
        """In 昭和六十年法律第三十四号 or 協定規則第百十号, what looks like an item is the instrument's own number."""
        if start and _RYUKYU_NUMBER.match(text, start - 1):  # the title before it has been cited
            return
        name = text[start:end]
        era = _ERA.search(name)
        number = parse_law_number(name[era.start() :]) if era else None
        law = self.aliases.get(name) or (self.catalogue.numbers.get(number.key, number.key) if number else name)
        self.recall(position, name.rpartition("第")[0], law)
        clause.place, clause.end, clause.named_at = _Place(law), end, start
        clause.row = self.add(Citation(position, start, end, law, "", "", ""))

    def recall(self, position: int, name: str, law: str) -> None:
        """Drafters repeat a plain 法 or 令, so 同法 passes over it to a law named earlier in the same text."""
        is_act = name[-1:] in "法律"
        if name in ("法", "令"):
            if self.named_in.get(is_act) == position:
                return
        elif not name.startswith("同"):
            self.named_in[is_act] = position
        self.recent_laws[is_act] = law

    def add(self, citation: Citation) -> int:
        if citation.cited in (_OWN, self.document.law_id):
            return -1
        self.found.append(citation)
        return len(self.found) - 1

    def name_ending_at(self, text: str, end: int) -> tuple[str, int]:
        """The law whose name ends here, and where the name starts. An unknown law is called by its name."""
        run = _NAME.search(text, max(0, end - 60), end)
        word = run[0] if run else ""
        title = self.catalogue.title_ending_at(text, end)
        if len(title) <= len(word):  # a longer title, with kana in it, is never a short name
            if same := _SAME_LAW.search(word):
                return self.recent_laws.get(same[0][1] == "法", same[0]), end - len(same[0])
            for cut in range(len(word) - len(title) + 1):
                if word[cut:] in self.aliases and (not cut or word[cut - 1] in _WORD_ENDINGS):
                    start = end - len(word) + cut
                    former = _is_former(text, start) and self.aliases[word[cut:]] in self.catalogue.ids
                    return "旧" + word[cut:] if former else self.aliases[word[cut:]], start
        start = end - len(title)
        if title and (len(title) >= len(word) or word[-len(title) - 1] in _WORD_ENDINGS):
            if text.endswith(_OKINAWAN, 0, start):
                return _OKINAWAN + title, start
            return ("旧" + title if _is_former(text, start) else self.catalogue.titles[title]), start
        if text.endswith("この" + word, 0, end):
            return self.document.law_id, end - len(word)
        if word.startswith(_TITLE_NOUNS) and (long := _LONG_NAME.search(text, max(0, end - 26), end)):
            word = long[0][-len(word) - 14 :]
        word = word.rpartition("条中")[2]
        return self.aliases.get(word, word), end - len(word)


def _is_former(text: str, start: int) -> bool:
    """The text before an amendment has other numbers, so it is not the law that we hold."""
    return text.endswith(("改正前の", "廃止前の"), 0, start)


def _descend(base: _Place, in_supplement: bool, steps: tuple[str, str, str]) -> _Place:
    """The place that a locator names, taking the levels above it from its context."""
    inherited = base[2:]
    top = 0 if steps[0] else 1 if steps[1] else 2
    below = [
        inherited[depth] if depth < top or step[:1] == "同" else letter + to_num(step) if step[:1] == "第" else ""
        for depth, (letter, step) in enumerate(zip("api", steps, strict=True))
    ]
    if in_supplement:
        return _Place(base.law, "s0", below[0] if steps[0] else "", *below[1:])
    return _Place(base.law, base.supplement, *below)


def find_citations(document: Document, catalogue: Catalogue) -> tuple[list[Citation], list[Basis]]:
    """Every citation of another law, and for each law cited, how much this one rests on it."""
    reader = _Reader(document, catalogue)
    reader.read()
    # 措置（以下「…措置」という。） looked like a law being named; it was one only if a provision of it is cited.
    citations = sorted(c for c in reader.found if c.path or not c.cited.endswith(("置", "定")))
    counts = Counter(citation.cited for citation in citations)
    answers = Counter(c.cited for c in citations if _ANSWER.match(document.provisions[c.position].text, c.end))
    title = document.title
    front = [(c.cited, c.start < len(title)) for c in citations if c.position == 0]
    bases = [
        Basis(law, (law, True) in front, (law, False) in front, law in reader.plain, count, answers[law])
        for law, count in counts.items()
    ]
    return citations, bases
