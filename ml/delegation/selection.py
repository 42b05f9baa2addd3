"""From ranked targets to what Enter would save, and the evidence for how likely that is to be exactly right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log, prod
from typing import NamedTuple

import numpy as np

from legaldb import addresses
from ml.bigrams import Floats
from ml.delegation import features
from ml.delegation.candidates import Candidate, Shortlist
from ml.delegation.query import Form

SHOWN = 10
# Above even odds, because a wrong "no target" accepted in haste loses a link that nobody looks for again.
_NO_TARGET = 0.6
_OF_KEYWORD = ("form", "rivals", "strong_citers", "best_weight", "source_part")
_OF_TARGET = (
    "cite_weight", "cite_use", "cite_reach", "cite_lead", "cite_topic", "similarity", "lead_use", "lead_reach", "fit",
    "is_law", "part", "continues", "applies_others",
)  # fmt: skip
_KEYWORD_COLUMNS, _TARGET_COLUMNS = (
    [features.NAMES.index(name) for name in names] for names in (_OF_KEYWORD, _OF_TARGET)
)
_POINTS_ON = re.compile(r"(?:次[条項]|[条項]まで|この[章節款])[にので](?:定め|規定するとおり|とおり|掲げ)")


class _Further(NamedTuple):
    """A target beside the first."""

    chance: float
    article_chance: float
    share: float
    rank: int
    top_chance: float
    top_article_chance: float
    same_law: bool
    same_article: bool
    distance: float
    paragraph_distance: float
    same_heading: bool
    is_paragraph: bool
    top_is_paragraph: bool
    weight_ratio: float
    top_points_on: bool  # 次条から第八条までに定めるところによる


FURTHER_FEATURES = (*_Further._fields, *_OF_KEYWORD, *_OF_TARGET, *(f"top_{name}" for name in _OF_TARGET))


class Target(NamedTuple):
    chance: float
    row: int  # of the shortlist
    position: int  # in the candidate's law
    share: float  # of the article's chance


@dataclass(slots=True)
class Ranking:
    shortlist: Shortlist
    targets: list[Target]
    no_target: float
    article_chances: Floats
    selected: list[Target] = field(default_factory=list)
    further: list[float] = field(default_factory=list)  # each target's chance of being right as well
    confidence: float = 0.0

    def candidate(self, target: Target) -> Candidate:
        return self.shortlist.candidates[target.row]

    def weight(self, target: Target) -> float:
        matches = self.candidate(target).matches
        return matches[0][0].weight if matches else 0

    def overlap(self, target: Target, other: Target) -> bool:
        (law, path), (other_law, other_path) = (addresses.split(self.address(each)) for each in (target, other))
        return law == other_law and (addresses.contains(path, other_path) or addresses.contains(other_path, path))

    def address(self, target: Target) -> str:
        return self.candidate(target).member.order.document.address(target.position)


def further_features(ranking: Ranking) -> Floats:
    """Each shown target beside the first: does it answer the keyword too?"""
    targets, described = ranking.targets[:SHOWN], ranking.shortlist.features
    if not targets:
        return np.zeros((0, len(FURTHER_FEATURES)), np.float32)
    top, first = targets[0], ranking.candidate(targets[0])
    heading = first.member.order.headings[first.article] if first.article >= 0 else ""
    points_on = any(
        _POINTS_ON.search(provision.text, 0, 400) for provision in first.member.order.document.subtree(top.position)[:2]
    )
    rows = []
    for rank, target in enumerate(targets):
        other = ranking.candidate(target)
        row = _Further(
            chance=target.chance,
            article_chance=ranking.article_chances[target.row],
            share=target.share,
            rank=rank,
            top_chance=top.chance,
            top_article_chance=ranking.article_chances[top.row],
            same_law=other.member is first.member,
            same_article=target.row == top.row,
            distance=other.article - first.article if other.member is first.member else np.nan,
            paragraph_distance=target.position - top.position if target.row == top.row else np.nan,
            same_heading=other.article >= 0 and other.member.order.headings[other.article] == heading,
            is_paragraph=target.position != other.position,
            top_is_paragraph=top.position != first.position,
            weight_ratio=ranking.weight(target) / (ranking.weight(top) or 1),
            top_points_on=points_on,
        )
        rows.append(row)
    own = described[[target.row for target in targets]]
    of_top = np.tile(described[top.row, _TARGET_COLUMNS], (len(targets), 1))
    return np.hstack([np.array(rows, np.float32), own[:, _KEYWORD_COLUMNS], own[:, _TARGET_COLUMNS], of_top])


def select(rankings: Sequence[Ranking], further: Sequence[Floats]) -> None:
    """Preselect the first target and any others that are more likely right than wrong, or none at all."""
    for ranking, chances in zip(rankings, further, strict=True):
        ranking.further = chances.tolist()
        ranking.selected = ranking.targets[:1] if ranking.no_target <= _NO_TARGET else []
        for target, chance in zip(ranking.targets[1:], ranking.further[1:], strict=False):
            if (
                ranking.selected
                and chance > 0.5
                and not any(ranking.overlap(target, other) for other in ranking.selected)
            ):
                ranking.selected.append(target)


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return log(chance / (1 - chance))


class _Confidence(NamedTuple):
    joint: float = 0  # the right articles, at the right granularity, and no others; as a logit
    several: bool = False
    echo: bool = False
    open_ended: bool = False  # the sentence does not name one thing to be fixed
    none: bool = False
    none_chance: float = 0


def confidence_features(ranking: Ranking) -> _Confidence:
    if not ranking.selected:
        return _Confidence(none=True, none_chance=_logit(ranking.no_target))
    top = ranking.selected[0]
    alone = prod(
        chance if target in ranking.selected else 1 - chance
        for target, chance in zip(ranking.targets[1:], ranking.further[1:], strict=False)
        if not ranking.overlap(target, top)
    )
    article = sum(float(ranking.article_chances[row]) for row in {target.row for target in ranking.selected})
    matches = ranking.candidate(top).matches
    return _Confidence(
        joint=_logit(article * top.share * alone),
        several=len(ranking.selected) > 1,
        echo=bool(matches) and matches[0][0].same_instrument > 0,
        open_ended=ranking.shortlist.query.form not in (Form.NOUN, Form.THING),
    )
