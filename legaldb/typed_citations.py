"""Citations as editors type them (民法709, 労基法32条1項, 平9法123), given in NFKC form without spaces."""

import re
from typing import NamedTuple

from legaldb.appendices import appendix_key
from legaldb.law_numbers import LawNumber, parse_law_number
from legaldb.numerals import NUMERAL, to_num

_BRANCHES = rf"(?:[のノ_-]{NUMERAL})*"
_ARTICLE = rf"{NUMERAL}(?:条{_BRANCHES}|(?:[のノ_-]{NUMERAL})+条)"
_ITEM = rf"{NUMERAL}(?:号{_BRANCHES}|(?:[のノ_-]{NUMERAL})+号)"
_LOCATOR = re.compile(
    rf"(?P<s>[附付]則)?(?:第?(?P<a>{_ARTICLE}))?(?:第?(?P<p>{NUMERAL})項)?(?:第?(?P<i>{_ITEM}))?"
    r"(?:[イ-ン](?:\(\w{1,4}\))*|ただし書き?|但書き?|本文|柱書き?|[前後]段|各号)?"
)
_LOCATOR_START = re.compile(rf"[附付]則|第?{NUMERAL}{_BRANCHES}[条項号]")
_JOINT = re.compile(r"(?:まで)?(?:[、,・~〜]|及び|および|並びに|又は|または|若しくは|から)")
_BARE_ARTICLE = re.compile(rf"(?P<law>.*(?:法|法律|令|規則))(?:第|§)?(?P<a>\d+{_BRANCHES})")
_APPENDIX = re.compile(
    rf"(?P<law>.*?)(?:別記|別紙)?(?P<name>(?:第{NUMERAL}号?{_BRANCHES}|\d+号)?(?P<kind>別表|様式|書式)"
    rf"(?:第?{NUMERAL}号?{_BRANCHES})?(?:\(\w{{1,8}}\)|その{NUMERAL})*)"
)
# What comes along when a citation is copied out of a sentence.
_TRAILING = re.compile(r"(?:まで)?(?:の規定.*|に規定.*|参照|の)?[。、.,」』]*$")
_NUMBER_AFTER_TITLE = re.compile(r"\((?:明治|大正|昭和|平成|令和)[^()]*\)$")
_ERAS = {era[0]: era for era in ("明治", "大正", "昭和", "平成", "令和")}
_SHORT_NUMBER = re.compile(rf"([{''.join(_ERAS)}])[治正和成]?(元|{NUMERAL})年?(\D+?)第?({NUMERAL})号?")
_AFTER_NUMBER = re.compile("[条項]|附則|別表|様式")
_SERIES = re.compile(rf"(人事院規則)({NUMERAL}(?:[-―‐−ー]{NUMERAL})+)")
_DIGITS = str.maketrans("0123456789_", "〇一二三四五六七八九―")


class TypedCitation(NamedTuple):
    law: str  # a title, part of one, or a number; empty for the law at hand
    paths: list[str]


def read_law_number(typed: str) -> LawNumber | None:
    """平成九年法律第百二十三号, or 平9法123 as law books shorten it."""
    if len(typed) > 100:
        return None
    if short := _SHORT_NUMBER.fullmatch(typed):
        issuer = {"法": "法律", "政": "政令", "勅": "勅令"}.get(short[3], short[3])
        typed = f"{_ERAS[short[1]]}{short[2]}年{issuer}第{short[4]}号"
    return parse_law_number(typed)


def read_citation(typed: str) -> TypedCitation | None:
    typed = _TRAILING.sub("", typed.lstrip("「『"), count=1)
    if _SERIES.fullmatch(typed) or (read_law_number(typed) and not _AFTER_NUMBER.search(typed)):
        return TypedCitation(_law_name(typed), [""])
    if found := _APPENDIX.fullmatch(typed):
        path = ("t" if found["kind"] == "別表" else "f") + appendix_key(found["name"])
        return TypedCitation(_law_name(found["law"]), [path])
    # A title or a law number may hold a locator of its own, so the first place from which all the rest reads.
    for start in _LOCATOR_START.finditer(typed):
        if paths := _paths(typed[start.start() :]):
            return TypedCitation(_law_name(typed[: start.start()]), paths)
    if found := _BARE_ARTICLE.fullmatch(typed):
        path = "a" + to_num(found["a"])
    elif found := re.fullmatch("(?P<law>.*)前文", typed):
        path = "preamble"
    else:
        return None
    return TypedCitation(_law_name(found["law"]), [path])


def _law_name(typed: str) -> str:
    if series := _SERIES.fullmatch(typed):  # titled 人事院規則九―八（…）; the bracket keeps 九―八九 out
        return f"{series[1]}{to_num(series[2]).translate(_DIGITS)}（"
    return _NUMBER_AFTER_TITLE.sub("", typed)


def _paths(typed: str) -> list[str]:
    """Each entry of a list, and both ends of a range. An entry takes the levels above it from the one before."""
    paths = []
    steps = dict.fromkeys("sapi", "")
    for entry in _JOINT.split(typed):
        found = _LOCATOR.fullmatch(entry)
        given = [letter for letter in steps if found and found[letter]]
        if not found or not given:
            return []
        for letter in "sapi"["sapi".index(given[0]) :]:
            steps[letter] = "0" if letter == "s" else to_num(found[letter] or "")
        # An item of an article with one paragraph is cited without 第一項.
        full = steps | {"p": steps["p"] or ("1" if steps["i"] else "")}
        paths.append("-".join(letter + num for letter, num in full.items() if num))
    return paths[:10]
