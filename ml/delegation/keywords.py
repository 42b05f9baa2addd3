"""The pattern extractor: where a provision leaves a matter to a lower instrument."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from legaldb.law_numbers import instrument_class
from legaldb.values import Document, Level
from ml.delegation.instruments import MINISTRY, RULE_MAKER, wanted_class


class KeywordKind(StrEnum):
    ORDER = "order"
    ORDINANCE = "ordinance"
    NOTICE = "notice"


class Keyword(NamedTuple):
    start: int
    end: int
    kind: KeywordKind

    def overlaps(self, other: "Keyword") -> bool:
        return self.start < other.end and other.start < self.end


# Given texts of one law and its id, gives each text's keywords.
Extractor = Callable[[Sequence[str], str], list[list[Keyword]]]

_ONE_ORDER = rf"(?:{MINISTRY}|主務省)令|(?:{RULE_MAKER})規則"
_ORDER = (
    rf"(?:(?:{MINISTRY})・){{0,20}}(?:{_ONE_ORDER})(?:[・、](?:{_ONE_ORDER}))*|"
    r"政令|勅令|(?<![一-鿿])[省府命]令|(?<=他)[省命]令"
)
_ORDINANCE = (
    r"(?:都道府県)?(?:教育|人事|公平|公安|労働|選挙管理)委員会規則|"
    r"(?:都道府県|市町村|(?<![一-鿿])|(?<=[他該後上年時]))(?:条例|規則)"
)
_BRACKETS = r"(?:（(?:[^（）]|（[^（）]{0,200}）){0,300}）)"
_AUTHORITY = (
    r"(?:内閣総理|主務|所管|所轄|総務|法務|外務|財務|文部科学|厚生労働|農林水産|経済産業|国土交通|環境|防衛|復興|大蔵|文部|厚生|"
    r"労働|農林|通商産業|運輸|郵政|建設|自治)大臣|(?:金融|国税|特許|消防|警察|文化|林野|水産|気象|観光|海上保安|消費者|スポーツ|"
    rf"資源エネルギー|中小企業|出入国在留管理|社会保険|防衛装備|防衛|環境|科学技術|宮内)庁長官|{RULE_MAKER}"
)
INSTRUMENT = re.compile(rf"(?P<order>{_ORDER})|(?P<ordinance>{_ORDINANCE})|(?P<notice>告示)")
_HINT = re.compile(r"[令則][でのヲノ又若、（）にをそ]|条例|告示")
_DELEGATES = re.compile(
    rf"(?:{_BRACKETS}|）)?(?:(?:又は|若しくは|、|その他の)[^、。「」]{{0,20}}?(?:令|規則|規程|条例|定款))?"
    r"(?:(?P<plain>(?:で|の|(?<=[政省府]令)に|により|によ[つっ]て|をも[つっ]て、?)(?:これを|別に)?(?:定め|指定(?=す|し)))"
    r"|ヲ以テ|ノ定ム|に委任(?!され)|で(?![あなはもきの]))"
)
_SPOKEN_OF = re.compile(
    r"(?:られ|た|ようと|(?:る|する)?(?:こと|もの)とされ|るに当た|る?べき|が|の|を|に[よ従]|て[いあ])"
)
_LAYS_DOWN = re.compile(
    r"(?!規定され)[^。]{0,600}?(?:定め(?:る|を|なけ|、)|指定す|できる|設け|規定する(?:。|こと|もの))"
)
_NOTICE = re.compile(
    rf"(?:(?:{_AUTHORITY}){_BRACKETS}?(?:及び|、)){{0,12}}(?:{_AUTHORITY}){_BRACKETS}?"
    r"(?:の|が(?:[^、。「」はが令則]{1,40}?(?:協議して|協議の上|勘案して|考慮して|聴いて|経て|ごとに|応じて?|により|として|ついて))?)"
    r"(?:別に|あらかじめ|特に|これを)?(?:定め(?=る|、)|(?:告示|公示)(?=する)|指定(?=する(?!日|期|者|職員|場所|時|[とこ])))"
)
_CITES = re.compile(
    r"(?:[一二三四五六七八九十百千前次同各][条項号]|別表|同表|[上中下四]欄|の項|ただし書|但書|本文|[前後]段|(?<![ァ-ー])[イ-ン]|"
    r"（[０-９ｉｖｘ]+）)(?:第?[のノ一二三四五六七八九十]+)?(?:まで)?$"
)
_LINKS_BACK = re.compile(r"(?:[のノ]|に規定する|の規定(?:による|に基づく|に基く))$")
_SAID_BEFORE = (
    "当該",
    "この",
    "これらの",
    "法律に基づく",
    "同法に基づく",
    "効力を有する",
    "発せられた",
    "適用されている",
)
_LOCAL = re.compile("地方公共団体|都道府県|市町村|知事|条例|指定都市|特別区")
_REWORDS = re.compile("字句|読み替え")
_BRACKET = re.compile("[（）]")


def find_keywords(text: str, law_id: str) -> list[Keyword]:
    """The keywords in one provision's own text, without echoes of delegations made elsewhere."""
    found = list(_instruments(text, law_id)) if _HINT.search(text) else []
    if "大臣" in text or "長官" in text or "委員会" in text or "院" in text or "最高裁" in text:
        found += (Keyword(*match.span(), KeywordKind.NOTICE) for match in _NOTICE.finditer(text))
    kept: list[Keyword] = []
    for keyword in sorted(found):
        if (
            not (kept and keyword.start < kept[-1].end)
            and not _is_echo(text, keyword)
            and not _is_quoted(text, keyword)
        ):
            kept.append(keyword)
    return kept


def find_all_keywords(texts: Sequence[str], law_id: str) -> list[list[Keyword]]:
    return [find_keywords(text, law_id) for text in texts]


def law_keywords(document: Document, extract: Extractor = find_all_keywords) -> dict[int, list[Keyword]]:
    """The keywords of each paragraph and item that has any, by position."""
    sources = {at: p.text for at, p in enumerate(document.provisions) if p.level in (Level.PARAGRAPH, Level.ITEM)}
    found = extract(list(sources.values()), document.law_id)
    return {position: keywords for position, keywords in zip(sources, found, strict=True) if keywords}


def with_span(keywords: list[Keyword], drawn: Keyword) -> list[Keyword]:
    """A span that a person drew replaces any that it overlaps."""
    return sorted([drawn, *(keyword for keyword in keywords if not keyword.overlaps(drawn))])


def guess_kind(words: str, verdict: str = "") -> KeywordKind:
    """The kind of a span that an annotator marked: by its words or, failing those, by what they said of it."""
    if words.endswith(("定め", "定める", "指定", "公示")) and not INSTRUMENT.search(words):
        return KeywordKind.NOTICE
    match = INSTRUMENT.search(words)
    if match and match.lastgroup:
        return KeywordKind(match.lastgroup)
    return {"local": KeywordKind.ORDINANCE, "outside": KeywordKind.NOTICE}.get(verdict, KeywordKind.ORDER)


def _instruments(text: str, law_id: str) -> Iterator[Keyword]:
    own_class = instrument_class(law_id)
    for match in INSTRUMENT.finditer(text):
        follows = _DELEGATES.match(text, match.end())
        if not follows or (follows["plain"] and _SPOKEN_OF.match(text, follows.end())):
            continue
        name, kind = match[0], KeywordKind(match.lastgroup or "")
        loose = follows[0].endswith("で")  # 政令で、…を定める
        if loose and (name in ("命令", "規則", "告示") or not _LAYS_DOWN.match(text, follows.end())):
            continue
        if name == "規則" and (own_class == "ministerial" or not _LOCAL.search(text)):
            continue
        # An order cannot delegate to its own rank or above, unless it says "separately".
        own_rank = own_class == "ministerial" or (own_class == "cabinet" and wanted_class(name) == "cabinet")
        if kind == KeywordKind.ORDER and own_rank and not text.endswith("別に", 0, match.start()):
            continue
        yield Keyword(*match.span(), kind)


def _is_echo(text: str, keyword: Keyword) -> bool:
    """Whether the words before it point to a delegation already made: 前項の政令, 法第五条に規定する政令, 当該政令."""
    if text.endswith(_SAID_BEFORE, 0, keyword.start):
        return True
    link = _LINKS_BACK.search(text, max(0, keyword.start - 8), keyword.start)
    if not link:
        return False
    end = link.start()
    if not _CITES.search(text, max(0, end - 16), end) and text[end - 1 : end] == "）":
        end = _opening_bracket(text, end - 1)
    return _CITES.search(text, max(0, end - 16), end) is not None


def _opening_bracket(text: str, closing: int) -> int:
    depth = 0
    for match in reversed(list(_BRACKET.finditer(text, max(0, closing - 2000), closing + 1))):
        depth += 1 if match[0] == "）" else -1
        if not depth:
            return match.start()
    return closing


def _is_quoted(text: str, keyword: Keyword) -> bool:
    """In 「A」とあるのは「B」 and its tables, only what B adds is a delegation of this provision."""
    start, end, _ = keyword
    reach = max(0, start - 2000)
    opening = text.rfind("「", reach, start)
    if opening > text.rfind("」", reach, start):
        if not text.endswith(("とあるのは", "とあるのは、"), 0, opening):
            return True
        replaced = text[max(0, text.rfind("「", reach, opening)) : opening]
    else:
        line = text.rfind("\n", reach, start) + 1
        row_end = text.find("\n", end, end + 2000)
        row = text[max(line, reach) : row_end if row_end >= 0 else end + 2000]
        if not line or "\t" not in row or not _REWORDS.search(text, 0, 2000):
            return False
        replaced = row.rpartition("\t")[0]
        if start - line <= len(replaced):
            return True
    return re.search("(?:令|規則|条例)[での]|[がの]定め", replaced) is not None
