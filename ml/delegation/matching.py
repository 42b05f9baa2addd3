"""How well one citation fits one keyword."""

from enum import IntEnum
from os.path import commonprefix
from typing import NamedTuple

from legaldb import addresses
from legaldb.values import Citation
from ml.delegation.instruments import wanted_class
from ml.delegation.readings import Reading, Use
from ml.delegation.query import Form, Query


class Reach(IntEnum):
    """How near a citation comes to the keyword's provision."""

    NONE = 0
    ARTICLE = 1  # another paragraph of its article
    PARAGRAPH = 2  # another item of its paragraph
    BELOW = 3  # one of its items
    ABOVE = 4  # its article or paragraph as a whole
    RANGE = 5
    EXACT = 6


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
    shared = len(commonprefix([path.split("-"), cited.split("-")])) - path.startswith("s")
    return Reach(max(0, min(shared, 2)))


def agreement(query: Query, reading: Reading) -> tuple[int, int]:
    """How many characters an echo repeats from before the keyword and from after it."""
    if not reading.instrument:
        return 0, 0
    before = len(commonprefix([query.before[:-41:-1], reading.before[:-41:-1]]))
    return before, len(commonprefix([query.after[:20], reading.after[:20]]))


def _overlap(words: str, other: str) -> float:
    """The share of the kanji pairs in some words that another text has too."""
    pairs = [words[at : at + 2] for at in range(len(words) - 1) if words[at] >= "ァ" <= words[at + 1]]
    return sum(pair in other for pair in pairs) / len(pairs) if pairs else 0.0


def _naming(query: Query, reading: Reading) -> float:
    """How much of what the citation is about (…で定める文書は) is named next to the keyword."""
    subject = (reading.after if reading.instrument else reading.follows.removeprefix("の規定によ")).partition("は")[0][:20]
    return _overlap(subject, query.before[-30:] + query.after[: 80 if query.form == Form.MANNER else 16])


def _forms_agree(query: Query, reading: Reading) -> bool:
    """ところにより is answered by another ところにより or by no echo at all; a noun, by an echo with a noun."""
    return (query.form == Form.MANNER) == (not reading.instrument or reading.after.startswith("ところ"))


def _affinity(query: Query, reading: Reading) -> float:
    """For telling a provision's keywords apart: which of them is this citation about?"""
    before, after = agreement(query, reading)
    said = reading.before + reading.after[:20] if reading.instrument else reading.follows
    shared = 2 * _overlap(query.before[-20:], said) + 3 * _naming(query, reading) + 2 * _forms_agree(query, reading)
    return min(after, 6) * (0.3 if query.form == Form.THING else 1) + min(before, 20) / 2 + shared + 4 * _detail(query, reading)


def _detail(query: Query, reading: Reading) -> int:
    cited = reading.citation.detail.replace("但書", "ただし書")
    if not cited or cited.startswith("各号"):
        return 0
    return 1 if cited == query.detail or (cited in ("本文", "前段") and not query.detail) else -1


class Match(NamedTuple):
    """A citation as evidence for a keyword. `weight` is a rough order of merit; the ranker learns the rest."""

    weight: float
    reach: int
    use: int
    same_instrument: int
    before: int
    after: int
    whole_noun: bool
    lead: float  # over the provision's other keywords
    detail: int
    overlap: float
    naming: float
    forms_agree: bool
    opens: bool
    topic: bool
    in_brackets: bool
    applied: bool
    listed: bool
    offset: int
    in_item: bool
    paragraph: int


NO_MATCH = Match(0, 0, -1, 0, 0, 0, False, 0, 0, 0, 0, False, False, False, False, False, False, -1, False, 0)
_REACH_WEIGHTS = (0, 0.8, 0.8, 2, 2.5, 3, 4)
_USE_WEIGHTS = (0.1, 0.2, 0.35, 0.5, 0.6, 0.9, 1)


def match(query: Query, reading: Reading, citing_path: str) -> Match:
    near = reach(reading.citation, query)
    before, after = agreement(query, reading)
    same = 0
    if reading.instrument:
        same = (
            2
            if reading.instrument == query.words
            else 1
            if wanted_class(reading.instrument) == wanted_class(query.words)
            else -1
        )
    whole_noun = after > 0 and reading.after[after : after + 1] in ("は", "、", "及", "に", "と", "") or after >= 6
    others = [_affinity(rival, reading) for rival in query.rivals[:12] if rival is not query]
    lead = _affinity(query, reading) - max(others) if others else 10
    detail = _detail(query, reading)
    overlap = _overlap(reading.follows[:16], query.text[:1000])
    naming, agree = _naming(query, reading), _forms_agree(query, reading)
    steps = citing_path.split("-")
    in_item = steps[-1].startswith("i")
    echo = reading.use >= Use.DISTANT_ECHO and same > 0
    weight = _REACH_WEIGHTS[near] * (_USE_WEIGHTS[reading.use] if echo or reading.use < Use.DISTANT_ECHO else 0.3)
    weight *= 1 + 0.4 * reading.opens + 0.5 * reading.topic + 0.4 * whole_noun + 0.02 * before + 0.4 * naming
    weight *= (0.5 if in_item else 1) * (0.5 if reading.in_brackets else 1) * (0.7 if reading.applied else 1)
    weight *= (0.5 if lead < 0 else 1) * (0.5 if detail < 0 else 1)
    weight *= 1 if agree or not reading.instrument else 0.5
    paragraph = addresses.order(steps[-1 - in_item])
    return Match(
        weight, near, reading.use, same, before, after, whole_noun, lead, detail, overlap, naming, agree, reading.opens, reading.topic,
        reading.in_brackets, reading.applied, reading.listed, reading.citation.start, in_item, paragraph[0] if paragraph else 0,
    )  # fmt: skip
