"""What a citation is made for, read from the words around it."""

import re
from dataclasses import dataclass
from enum import IntEnum

from legaldb import addresses
from legaldb.values import Citation, Document, Level
from ml.delegation.keywords import INSTRUMENT
from ml.delegation.query import BLANK, clause_around, wording

_LISTED = re.compile(
    r"(?:[、・]|及び|並びに|又は|若しくは|から|まで|ただし書|本文|[前後]段|各号|列記以外の部分|附則|同?[法令]|[第同][一二三四五六七八九十百千]*[条項号]"
    r"|の[一二三四五六七八九十]+|[イ-ン](?![ァ-ー])|の?表|の項|の?[上中下]欄)*"
)
_SENTENCE_END = re.compile("[。\n\t]")
_CITES_ANOTHER = re.compile("(?<!同)[条項号](?:の|に規定する)$")
_TOPIC = re.compile("[^、]{0,60}は(?:、|$)")
_DIRECT = ("の", "ノ", "に規定する", "の規定により", "の規定による", "の規定に基づき")
_JOINTS = ("及び", "又は", "並びに", "若しくは", "、")
_DELEGATED = re.compile(r"(?:又は[^、。]{0,20}?)?(?:[での]定め|で指定|で特別|ヲ以テ|ノ定ム)")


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
    provision = document.provisions[citation.position]
    text = provision.text
    clause, first = clause_around(text, citation.end - 1, 200, 700)
    in_brackets = first > max(0, citation.end - 201)
    if citation.start < first:  # it ends inside the brackets that give a law's number
        clause, first, in_brackets = text[citation.start : citation.end + 300], citation.start, False
    lead = clause[: citation.start - first].replace(BLANK, "")
    rest = _SENTENCE_END.split(clause[citation.end - first :].replace(BLANK, ""), maxsplit=1)[0]
    listing = _LISTED.match(rest)
    follows = rest[listing.end() if listing else 0 :]
    if not follows and provision.level == Level.ITEM:  # 次に掲げる規定に規定する政令で定める方法は、…
        parent = document.provisions[document.positions[addresses.parent(provision.path)]].text
        follows = parent.partition("次に掲げる規定")[2][:300]
    use = _use(follows)
    instrument = before = after = ""
    echo = next((m for m in INSTRUMENT.finditer(follows, 0, 220) if _DELEGATED.match(follows, m.end())), None)
    gap = follows[: echo.start()] if echo else ""
    if echo and use > Use.OTHER and "は、" not in gap and not _CITES_ANOTHER.search(gap):
        use = Use.ECHO if gap in _DIRECT else Use.DISTANT_ECHO
        instrument = echo[0]
        before, after = wording(follows, *echo.span())
    if text.rfind("「", 0, citation.start) > text.rfind("」", 0, citation.start):
        use = Use.APPLIED
    opens = len(_LISTED.sub("", lead)) < 12 and not in_brackets and "\n" not in text[: citation.start]
    return Reading(
        citation,
        use,
        instrument,
        before,
        after,
        follows[:60],
        opens,
        topic=_TOPIC.match(after if instrument else follows) is not None,
        in_brackets=in_brackets,
        applied=lead.endswith(("準用する", "適用する", "適用される")),
        listed=bool(listing and listing.end() > 3) or (lead.endswith(_JOINTS) and not opens),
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
