"""How well one citation fits one keyword."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from legaldb import addresses
from legaldb.values import Citation
from ml.delegation.instruments import wanted_class
from ml.delegation.query import Form, Query
from ml.delegation.readings import Reading, Use


class Reach(IntEnum):
    """How near a citation comes to the keyword's provision."""

    NONE = 0
    ARTICLE = 1  # another paragraph of its article
    PARAGRAPH = 2  # another item of its paragraph
    BELOW = 3  # one of its items
    ABOVE = 4  # its article or paragraph as a whole
    RANGE = 5
    EXACT = 6


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How far two sequences agree."""
    for count, (left, right) in enumerate(zip(one, other, strict=False)):
        if left != right:
            return count
    return min(len(one), len(other))


def reach(citation: Citation, query: Query) -> Reach:
    path, cited = query.path, citation.path
    if cited == path or cited + "-p1" == path:  # 法第五条の政令, where the keyword is in the only paragraph
        only = cited == path or cited + "-p2" not in query.source.positions
        return Reach.EXACT if only else Reach.ABOVE
    if citation.through:
        first, own, last = (
            [(step[0], addresses.order(step)) for step in p.split("-")] for p in (cited, path, citation.through)
        )
        if cited[0] == path[0] and first <= own and own[: len(last)] <= last:
            return Reach.RANGE
    if not cited:
        return Reach.NONE
    if addresses.contains(cited, path):
        return Reach.ABOVE
    if addresses.contains(path, cited):
        return Reach.BELOW
    shared = shared_start(path.split("-"), cited.split("-")) - path.startswith("s")
    return Reach(max(0, min(shared, 2)))


def agreement(query: Query, reading: Reading) -> tuple[int, int]:
    """How many characters an echo repeats from before the keyword and from after it."""
    if not reading.instrument:
        return 0, 0
    before = shared_start(query.before[:-41:-1], reading.before[:-41:-1])
    return before, shared_start(query.after[:20], reading.after[:20])


def _overlap(words: str, other: str) -> float:
    """The share of the kanji pairs in some words that another text has too."""
    pairs = [words[at : at + 2] for at in range(len(words) - 1) if words[at] >= "ァ" <= words[at + 1]]
    return sum(pair in other for pair in pairs) / len(pairs) if pairs else 0.0


def _naming(query: Query, reading: Reading) -> float:
    """How much of what the citation is about (…で定める文書は) is named next to the keyword."""
    subject = (reading.after if reading.instrument else reading.follows.removeprefix("の規定によ")).partition("は")[0][
        :20
    ]
    return _overlap(subject, query.before[-30:] + query.after[: 80 if query.form == Form.MANNER else 16])


def _forms_agree(query: Query, reading: Reading) -> bool:
    """ところにより is answered by another ところにより or by no echo at all; a noun, by an echo with a noun."""
    return (query.form == Form.MANNER) == (not reading.instrument or reading.after.startswith("ところ"))


def _affinity(query: Query, reading: Reading) -> float:
    """For telling a provision's keywords apart: which of them is this citation about?"""
    before, after = agreement(query, reading)
    said = reading.before + reading.after[:20] if reading.instrument else reading.follows
    shared = 2 * _overlap(query.before[-20:], said) + 3 * _naming(query, reading) + 2 * _forms_agree(query, reading)
    return (
        min(after, 6) * (0.3 if query.form == Form.THING else 1)
        + min(before, 20) / 2
        + shared
        + 4 * _detail(query, reading)
    )


def _detail(query: Query, reading: Reading) -> int:
    cited = reading.citation.detail.replace("但書", "ただし書")
    if not cited or cited.startswith("各号"):
        return 0
    return 1 if cited == query.detail or (cited in ("本文", "前段") and not query.detail) else -1


def echoes_another(query: Query, reading: Reading, near: Reach) -> bool:
    """A paragraph and its items each have keywords of their own, and an echo cites the one that it means."""
    if not reading.instrument or near not in (Reach.BELOW, Reach.ABOVE):
        return False
    cited = query.source.positions.get(reading.citation.path)
    return near == Reach.BELOW or (cited is not None and query.words + "で" in query.source.provisions[cited].text)


class Match(NamedTuple):
    """A citation as evidence for a keyword. `weight` is a rough order of merit; the ranker learns the rest."""

    weight: float = 0
    reach: int = Reach.NONE
    use: int = -1
    same_instrument: int = 0  # as the keyword: 2 by name, 1 by class, -1 not
    before: int = 0
    after: int = 0
    whole_noun: bool = False
    lead: float = 0  # over the provision's other keywords
    detail: int = 0
    overlap: float = 0
    naming: float = 0
    forms_agree: bool = False
    opens: bool = False
    topic: bool = False
    in_brackets: bool = False
    applied: bool = False
    listed: bool = False
    offset: int = -1
    in_item: bool = False
    paragraph: int = 0
    antecedent: bool = False  # it cites the paragraph that the keyword's refers back to
    for_another: bool = False


NO_MATCH = Match()
_REACH_WEIGHTS = (0, 0.8, 0.8, 2, 2.5, 3, 4)
_USE_WEIGHTS = (0.1, 0.2, 0.35, 0.5, 0.6, 0.9, 1)


def match(query: Query, reading: Reading, citing_path: str) -> Match:
    before, after = agreement(query, reading)
    same = (
        2
        if reading.instrument == query.words
        else 1
        if wanted_class(reading.instrument) == wanted_class(query.words)
        else -1
    )
    others = [_affinity(rival, reading) for rival in query.others]
    steps = citing_path.split("-")
    in_item = steps[-1].startswith("i")
    near = reach(reading.citation, query)
    found = Match(
        reach=near,
        use=reading.use,
        same_instrument=same if reading.instrument else 0,
        before=before,
        after=after,
        whole_noun=after >= 6 or (after > 0 and reading.after[after : after + 1] in "は、及にと"),
        lead=_affinity(query, reading) - max(others) if others else 10,
        detail=_detail(query, reading),
        overlap=_overlap(reading.follows[:16], query.text[:1000]),
        naming=_naming(query, reading),
        forms_agree=_forms_agree(query, reading),
        opens=reading.opens,
        topic=reading.topic,
        in_brackets=reading.in_brackets,
        applied=reading.applied,
        listed=reading.listed,
        offset=reading.citation.start,
        in_item=in_item,
        paragraph=(*addresses.order(steps[-1 - in_item :][0]), 0)[0],
        antecedent=near == Reach.ARTICLE and reading.citation.path == query.antecedent,
        for_another=echoes_another(query, reading, near),
    )
    return Match(_weight(found), *found[1:])


def _weight(found: Match) -> float:
    echoes = found.use >= Use.DISTANT_ECHO
    weight = _REACH_WEIGHTS[found.reach] * (0.3 if echoes and found.same_instrument < 0 else _USE_WEIGHTS[found.use])
    weight *= (
        1 + 0.4 * found.opens + 0.5 * found.topic + 0.4 * found.whole_noun + 0.02 * found.before + 0.4 * found.naming
    )
    doubts = (
        found.in_item + found.in_brackets + (found.lead < 0) + (found.detail < 0) + (echoes and not found.forms_agree)
    )
    if found.antecedent and not echoes:
        weight *= 2.5
    return weight * (0.3 if found.for_another else 1) * 0.5**doubts * (0.7 if found.applied else 1)
