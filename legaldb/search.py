"""Search as an annotator types it: an address, a citation (介護保険法施行令11条の9第1項), or words."""

import re
import unicodedata
from collections.abc import Sequence

from django.db.models import Q
from django.db.models.functions import Length

from legaldb import addresses, search_index
from legaldb.law_numbers import LAW_ID, parse_law_number
from legaldb.models import Law, LawQuerySet, Provision
from legaldb.numerals import NUMERAL, to_num
from legaldb.search_index import fold, fold_query
from legaldb.store import Passage, find_passage, passages_by_id
from legaldb.values import Level

MAX_QUERY = 300
_BRANCHES = rf"(?:[のノ_-]{NUMERAL})*"
_LOCATOR = re.compile(
    rf"(?P<supplement>[附付]則)?(?:第?(?P<a>{NUMERAL}(?:条{_BRANCHES}|(?:[のノ_-]{NUMERAL})+条)))??"
    rf"(?:第?(?P<p>{NUMERAL})項)?(?:第?(?P<i>{NUMERAL}号{_BRANCHES}))?(?:[イ-ン]|ただし書き?|但書|本文|[前後]段|各号)?$"
)
_APPENDIX = re.compile(rf"(?:別表|別記様式|様式)(?:第?(?P<number>{NUMERAL}号?{_BRANCHES}))?$")
# 法, 令 and 規則 name the members of a family from within it.
_SHORT_NAMES = {
    "法": ("法", "法律"),
    "令": ("令",),
    "政令": ("令",),
    "規則": ("規則", "省令"),
    "省令": ("規則", "省令"),
}


def search(query: str, sample: bool = False, near: Sequence[str] = (), limit: int = 10) -> list[Passage]:
    """The best provisions for a query. `near` lists the laws to prefer, such as a law's own orders."""
    query = "".join(
        char for char in query[:MAX_QUERY] if unicodedata.category(char) not in ("Cc", "Cs") or char.isspace()
    )
    typed = "".join(unicodedata.normalize("NFKC", query).split())
    if not typed:
        return []
    laws = Law.objects.in_use().filter(sample=sample)
    if re.match(LAW_ID, typed.upper()):
        passage = find_passage(typed)
        return [passage] if passage and passage.sample == sample else []
    found = _by_citation(typed, laws, near, limit) or _by_words(query.split(), laws, sample, near, limit)
    return list({passage.id: passage for passage in found}.values())[:limit]


def laws_called(name: str, laws: LawQuerySet) -> LawQuerySet:
    """Laws whose title has every word of this, or whose number or id it is; the shortest title first."""
    name = name[:MAX_QUERY].replace("\0", "")
    title = Q()
    for word in name.split():
        wide = "".join(chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char for char in word)
        title &= Q(title__contains=word) | Q(title__contains=wide) | Q(title__contains=wide.upper())
    number = parse_law_number("".join(name.split()))
    exact = Q(number_key=number.key) if number else Q(id=name.strip().upper())
    return laws.filter(title | exact).order_by(Length("title"), "-id")


def _named_laws(name: str, laws: LawQuerySet, near: Sequence[str], limit: int) -> list[str]:
    if not name:
        return list(near)
    nearby = sorted(laws.filter(id__in=near).values_list("id", "title"), key=lambda law: near.index(law[0]))
    if name in _SHORT_NAMES:
        return [law_id for law_id, title in nearby if title.endswith(_SHORT_NAMES[name])]
    matching = list(laws_called(name, laws).values_list("id", "title")[:limit])
    exact = [law_id for law_id, title in matching if fold(title) == fold(name)]
    ending = [law_id for law_id, title in nearby if title.endswith(name)]
    return list(dict.fromkeys(exact + ending + [law_id for law_id, _ in matching]))


def _by_citation(typed: str, laws: LawQuerySet, near: Sequence[str], limit: int) -> list[Passage]:
    if parse_law_number(typed) and typed.endswith("号") and "条" not in typed:
        name, path = typed, ""
    elif appendix := _APPENDIX.search(typed):
        name = typed[: appendix.start()]
        path = ("t" if "別表" in appendix[0] else "f") + to_num(appendix["number"] or "")
    elif (locator := _LOCATOR.search(typed)) and any(locator.groups()):
        name = typed[: locator.start()]
        steps = {"s": "0" if locator["supplement"] else ""} | {key: to_num(locator[key] or "") for key in "api"}
        if steps["i"] and not steps["p"]:
            steps["p"] = "1"
        path = "-".join(letter + num for letter, num in steps.items() if num)
    else:
        return []
    name = re.sub(r"\((?:明治|大正|昭和|平成|令和)[^()]*\)$", "", name)
    found = (find_passage(addresses.join(law_id, path)) for law_id in _named_laws(name, laws, near, limit)[: 2 * limit])
    return [passage for passage in found if passage]


def _by_words(typed: list[str], laws: LawQuerySet, sample: bool, near: Sequence[str], limit: int) -> list[Passage]:
    words = [fold_query(word) for word in typed]
    scope = "sample" if sample else "real"
    found: list[Passage] = []
    if len(words) > 1 and re.search("(?:法|法律|令|規則)$", words[0]):  # a law's name, then words to find in it
        for law_id in _named_laws(typed[0], laws, near, 2)[:3]:
            found += _containing(words[1:], [scope, f"law:{law_id}"], limit)
    titled = laws_called(" ".join(typed), laws).values_list("current", "title")[:limit]
    is_name = re.search("(?:法|法律|令|規則)$", words[-1])
    versions = [version for version, title in titled if is_name or fold(title) == words[0]]
    fronts = dict(Provision.objects.filter(version__in=versions, path="").values_list("version", "id"))
    found += passages_by_id([fronts[version] for version in versions])
    for law_id in near[:5]:
        found += _containing(words, [scope, f"law:{law_id}"], limit // 2)
    return found if len(found) >= 2 * limit else found + _containing(words, [scope], limit)


def _containing(words: list[str], tags: list[str], limit: int) -> list[Passage]:
    """The index only knows that each bigram occurs, so the words are checked in the text."""
    ids = search_index.with_words(words, tags, 30 * limit)
    found: list[Passage] = []
    for start in range(0, len(ids), 3 * limit):
        for passage in passages_by_id(ids[start : start + 3 * limit]):
            provision = passage.provision
            title = provision.number if provision.level == Level.APPENDIX else ""
            text = fold_query(f"{title}{provision.heading}\n{provision.text}")
            if all(word in text for word in words):
                found.append(passage)
        if len(found) >= limit:
            break
    return found[:limit]
