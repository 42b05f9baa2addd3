"""Numbers as laws write them."""

import re
from functools import lru_cache

from kanjize import kanji2number, number2kanji

KANJI = "[〇一二三四五六七八九十百千]+"
NUMERAL = "[〇一二三四五六七八九十百千0-9０-９]+"
_PLACE_DIGITS = str.maketrans("〇一二三四五六七八九０１２３４５６７８９", "0123456789" * 2)
_NUMERAL = re.compile(NUMERAL)


@lru_cache(maxsize=1 << 14)
def to_int(numeral: str) -> int:
    """Read 百二十三, 一二三, １２３ or 元. What is no number, such as 十十, is 0."""
    digits = numeral.translate(_PLACE_DIGITS)[:12]
    if digits.isdecimal():
        return int(digits)
    try:
        return 1 if numeral == "元" else int(kanji2number(numeral[:24]))
    except ValueError:
        return 0


@lru_cache(maxsize=1 << 14)
def to_num(printed: str) -> str:
    """第二十四条の三 as the XML's Num, 24_3."""
    return "_".join(str(to_int(numeral)) for numeral in _NUMERAL.findall(printed))


@lru_cache(maxsize=1 << 14)
def to_printed(num: str, unit: str) -> str:
    """Num 24_3 with the unit 条 as 第二十四条の三."""
    if ":" in num:
        first, _, last = num.partition(":")
        return f"{to_printed(first, unit)}から{to_printed(last, unit)}まで"
    main, *branches = (
        number2kanji(int(part)) if part.isdecimal() and len(part) < 9 else part for part in num.split("_")
    )
    return "の".join((f"第{main}{unit}", *branches))
