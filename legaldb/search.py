"""Search as an annotator types it: an address, a citation (介護保険法施行令11条の9第1項), or words."""

import re
import unicodedata
from collections.abc import Sequence

from django.db.models import Q
from django.db.models.functions import Length

from legaldb import addresses, search_index
from legaldb.law_numbers import LAW_ID
from legaldb.models import Law, LawQuerySet, Provision
from legaldb.search_index import fold, fold_query
from legaldb.store import Passage, find_passage, passages_by_id
from legaldb.typed_citations import read_citation, read_law_number
from legaldb.values import Level, cited_title

MAX_QUERY = 300
_ADDRESS = re.compile(rf"(?P<address>{LAW_ID}(?:#.*)?)|https?://.*[/=](?P<linked>{LAW_ID}).*", re.IGNORECASE)
_IS_NAME = re.compile("(?:法|法律|令|規則)$")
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
    if address := _ADDRESS.fullmatch(typed):
        passage = find_passage(address["address"] or address["linked"])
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
    number = read_law_number("".join(name.split()))
    exact = Q(number_key=number.key) if number else Q(id=name.strip().upper())
    return laws.filter(title | exact).order_by(Length("title"), "-id")


def _named_laws(name: str, laws: LawQuerySet, near: Sequence[str], limit: int) -> list[str]:
    if not name:
        return list(near)
    nearby = sorted(laws.filter(id__in=near).values_list("id", "title"), key=lambda law: near.index(law[0]))
    if name in _SHORT_NAMES:
        return [law_id for law_id, title in nearby if title.endswith(_SHORT_NAMES[name])]
    matching = list(laws_called(name, laws).values_list("id", "title")[:limit])
    if read_law_number(name):
        return [law_id for law_id, _ in matching]
    if _IS_NAME.search(name) and not any(cited_title(title).endswith(name) for _, title in matching):
        matching = _abbreviated_as(name, laws, limit) + matching
    exact = [law_id for law_id, title in matching if fold(cited_title(title)) == fold(name)]
    ending = [law_id for law_id, title in nearby if title.endswith(name)]
    return list(dict.fromkeys(exact + ending + [law_id for law_id, _ in matching]))


def _abbreviated_as(name: str, laws: LawQuerySet, limit: int) -> list[tuple[str, str]]:
    """労基法 and 個人情報保護法 are their titles with characters left out."""
    titles = laws.filter(title__contains=name[0]).order_by(Length("title"), "-id").values_list("id", "title")
    found = []
    for law_id, title in titles:
        rest = iter(title)
        if cited_title(title).removesuffix("律").endswith(name.removesuffix("律")[-1]) and all(c in rest for c in name):
            found.append((law_id, title))
    return sorted(found, key=lambda law: law[1][0] != name[0])[:limit]


def _by_citation(typed: str, laws: LawQuerySet, near: Sequence[str], limit: int) -> list[Passage]:
    cited = read_citation(typed)
    if not cited:
        return []
    law_ids = _named_laws(cited.law, laws, near, limit)[: 2 * limit]
    found = (_provision_at(law_id, path) for law_id in law_ids for path in cited.paths)
    return [passage for passage in found if passage]


def _provision_at(law_id: str, path: str) -> Passage | None:
    """別表第五 also finds 別表第五（一）."""
    passage = find_passage(addresses.join(law_id, path))
    if passage or not path.startswith(("t", "f")):
        return passage
    version = Law.objects.filter(id=law_id).values_list("current", flat=True).first() or 0
    parts = Provision.objects.of_version(version).filter(path__startswith=path + ".")
    return next(iter(passages_by_id(list(parts.values_list("id", flat=True)[:1]))), None)


def _by_words(typed: list[str], laws: LawQuerySet, sample: bool, near: Sequence[str], limit: int) -> list[Passage]:
    words = [fold_query(word) for word in typed]
    scope = "sample" if sample else "real"
    found: list[Passage] = []
    if len(words) > 1 and _IS_NAME.search(words[0]):  # a law's name, then words to find in it
        for law_id in _named_laws(typed[0], laws, near, 2)[:3]:
            found += _containing(typed[1:], [scope, f"law:{law_id}"], limit)
    titled = list(laws_called(" ".join(typed), laws).values_list("current", "title")[:limit])
    is_name = _IS_NAME.search(words[-1])
    if is_name and len(words) == 1 and not titled:  # only the likeliest, since 計算方法 ends like a name too
        likeliest = [law_id for law_id, title in _abbreviated_as(words[0], laws, 1) if title[0] == words[0][0]]
        titled = list(laws.filter(id__in=likeliest).values_list("current", "title"))
    versions = [version for version, title in titled if is_name or fold(title) == words[0]]
    fronts = dict(Provision.objects.filter(version__in=versions, path="").values_list("version", "id"))
    found += passages_by_id([fronts[version] for version in versions])
    for law_id in near[:5]:
        found += _containing(typed, [scope, f"law:{law_id}"], limit // 2)
    return found if len(found) >= 2 * limit else found + _containing(typed, [scope], limit)


def _containing(typed: list[str], tags: list[str], limit: int) -> list[Passage]:
    """The index only knows that each bigram occurs, so the words are checked in the text."""
    words = [fold_query(word) for word in typed]
    # The index holds ㎡ and Ⅱ as the law prints them, so they are looked up as typed as well.
    spellings = dict.fromkeys((tuple(map(fold, typed)), tuple(words)))
    hits = (id_ for spelling in spellings for id_ in search_index.with_words(spelling, tags, 30 * limit))
    ids = list(dict.fromkeys(hits))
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
