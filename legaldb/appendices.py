"""Names and keys of appended tables and forms.

Their Num is mostly absent or a mere count. The printed number is what survives amendments.
"""

import re

from legaldb.numerals import NUMERAL, to_num

_STEMS = "甲乙丙丁戊"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラム"
_MAX_TITLE = 120  # characters in which the number is looked for
_BRANCHED = rf"{NUMERAL}(?:の{NUMERAL})*"
_NUMBER = re.compile(rf"第?{NUMERAL}号?(?:様式|書式)?(?:[のノ―－‐-]{NUMERAL}号?)*")
_RELATED = re.compile(r"[（(〔][^（(〔〕)）]*(?:条|関係)[^（(〔〕)）]*[〕）)]")
_FURTHER = re.compile("(?:から|及び|乃至|[、・～]).*")  # a run of deleted forms goes by its first
_NAME = re.compile(
    r"(?:別[記紙]　+(?=様式|書式|第))?[^（(　]*"
    rf"(?:[（(](?:(?:その|第)?{_BRANCHED}面?|[{_STEMS}{_IROHA}]|[表裏]面?)[）)](?:[の付附そ][^（(　]*)?)*"
)
_PART = re.compile(
    rf"(?P<table>[付附別]表)第?(?P<of>{_BRANCHED})?|(?P<number>{_BRANCHED})|(?P<back>裏)"
    rf"|(?P<letter>[{_STEMS}]|(?<![ァ-ー])[{_IROHA}](?![ァ-ー]))"
)


def appendix_name(title: str) -> str:
    """As it is cited, without its subject or related articles: 別表六（二）付表四."""
    found = _NAME.match(_RELATED.sub("", title[:_MAX_TITLE]))
    return (found and found[0]) or title


def appendix_key(name: str) -> str:
    """The number, and a dot before each part of it: 別表六の二 is 6_2, and 別表六（二）付表四 is 6.2.t4."""
    name = _FURTHER.sub("", name[:_MAX_TITLE])
    number = _NUMBER.search(name)
    if not number:
        return "".join(_part(part) for part in _PART.finditer(name) if part["letter"])
    return to_num(number[0]) + "".join(map(_part, _PART.finditer(name, number.end())))


def _part(part: re.Match[str]) -> str:
    if part["table"]:
        return ".t" + to_num(part["of"] or "")
    if letter := part["letter"]:
        return f".{(_STEMS if letter in _STEMS else _IROHA).index(letter) + 1}"
    return ".r" if part["back"] else "." + to_num(part["number"])
