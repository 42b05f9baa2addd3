"""The learned ranker: which article, how much of it, which others too, and how sure."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xgboost

from legaldb import addresses
from ml.bigrams import IDF_STEPS, Floats
from ml.boosting import choose, predict
from ml.delegation import features, granularity
from ml.delegation.candidates import Candidate, Shortlist

SHOWN = 10
_BOOSTERS = ("articles", "paragraphs", "further")
# Above even odds, because a wrong "no target" accepted in haste loses a link that nobody looks for again.
_NO_TARGET = 0.6
_EXPANDED = 10  # articles whose paragraphs are weighed
_OF_TARGET = (
    "cite_weight",
    "cite_use",
    "cite_reach",
    "cite_lead",
    "cite_topic",
    "similarity",
    "lead_use",
    "lead_reach",
    "fit",
    "is_law",
)
_OF_KEYWORD = ("form", "rivals", "strong_citers", "best_weight", "source_part")
_TARGET_COLUMNS = [features.NAMES.index(name) for name in _OF_TARGET]
_KEYWORD_COLUMNS = [features.NAMES.index(name) for name in _OF_KEYWORD]
FURTHER_FEATURES = (
    "chance", "article_chance", "share", "rank", "top_chance", "top_article_chance", "same_law", "same_article", "distance",
    "same_heading", "is_paragraph", "top_is_paragraph", "weight_ratio", *_OF_KEYWORD, *_OF_TARGET, *(f"top_{name}" for name in _OF_TARGET),
)  # fmt: skip
CONFIDENCE_FEATURES = ("article", "share", "alone", "further", "several", "none", "none_chance", "echo", "manner")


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
    further: Floats = field(
        default_factory=lambda: np.zeros(0, np.float32)
    )  # each target's chance of being right as well
    confidence: float = 0.0

    def candidate(self, target: Target) -> Candidate:
        return self.shortlist.candidates[target.row]

    def address(self, target: Target) -> str:
        return self.candidate(target).member.order.document.address(target.position)


@dataclass
class Ranker:
    idf: Floats
    articles: xgboost.Booster
    paragraphs: xgboost.Booster
    further: xgboost.Booster
    record: dict[str, Any]  # the confidence weights, and what the model was trained on

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        """Reads numbers and JSON only; nothing is unpickled."""
        with np.load(folder / "weights.npz") as saved:
            idf = (saved["idf"] / IDF_STEPS).astype(np.float32)
            articles, paragraphs, further = (xgboost.Booster({"nthread": 1}, model_file=bytearray(saved[name])) for name in _BOOSTERS)
        return cls(idf, articles, paragraphs, further, json.loads((folder / "model.json").read_text()))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        trees: dict[str, Any] = {name: np.frombuffer(getattr(self, name).save_raw("ubj"), np.uint8) for name in _BOOSTERS}
        np.savez_compressed(folder / "weights.npz", idf=np.round(self.idf * IDF_STEPS).astype(np.uint8), **trees)
        (folder / "model.json").write_text(json.dumps(self.record, indent=1) + "\n")

    def rank(self, shortlists: Sequence[Shortlist], limit: int = SHOWN) -> list[Ranking]:
        rankings = order_targets(self.articles, self.paragraphs, shortlists, limit)
        select(rankings, predict(self.further, [further_features(ranking) for ranking in rankings]))
        for ranking in rankings:
            score = np.dot(self.record["confidence"], [1, *confidence_features(ranking)])
            ranking.confidence = float(1 / (1 + np.exp(-score)))
        return rankings


def order_targets(
    articles: xgboost.Booster, paragraphs: xgboost.Booster, shortlists: Sequence[Shortlist], limit: int = SHOWN
) -> list[Ranking]:
    all_chances = choose(articles, [shortlist.features for shortlist in shortlists])
    offers = [
        [
            (row, granularity.options(shortlist, row))
            for row in np.argsort(-chances[:-1], kind="stable")[: max(limit, _EXPANDED)].tolist()
        ]
        for shortlist, chances in zip(shortlists, all_chances, strict=True)
    ]
    shares = iter(
        choose(paragraphs, [option.features for offer in offers for _, option in offer if option.features is not None])
    )
    rankings = []
    for shortlist, chances, offer in zip(shortlists, all_chances, offers, strict=True):
        targets = [
            Target(float(chances[row]) * share, row, position, share)
            for row, option in offer
            for position, share in zip(
                option.positions, [1.0] if option.features is None else next(shares).tolist(), strict=True
            )
        ]
        targets.sort(key=lambda target: -target.chance)
        rankings.append(Ranking(shortlist, targets[:limit], float(chances[-1]), chances))
    return rankings


def further_features(ranking: Ranking) -> Floats:
    """Each shown target beside the first: does it answer the keyword too?"""
    targets, described = ranking.targets[:SHOWN], ranking.shortlist.features
    if not targets:
        return np.zeros((0, len(FURTHER_FEATURES)), np.float32)
    top, first = targets[0], ranking.candidate(targets[0])
    heading = first.member.order.headings[first.article] if first.article >= 0 else ""
    rows = []
    for rank, target in enumerate(targets):
        other = ranking.candidate(target)
        same_law = other.member is first.member
        rows.append([
            target.chance, ranking.article_chances[target.row], target.share, rank, top.chance, ranking.article_chances[top.row],
            same_law, target.row == top.row, other.article - first.article if same_law else np.nan,
            other.article >= 0 and other.member.order.headings[other.article] == heading, target.position != other.position,
            top.position != first.position, (other.matches[0][0].weight if other.matches else 0) / (first.matches[0][0].weight + 0.01 if first.matches else 1),
        ])  # fmt: skip
    own = described[[target.row for target in targets]]
    of_top = np.tile(described[top.row, _TARGET_COLUMNS], (len(targets), 1))
    return np.hstack([np.array(rows, np.float32), own[:, _KEYWORD_COLUMNS], own[:, _TARGET_COLUMNS], of_top])


def select(rankings: Sequence[Ranking], further: Sequence[Floats]) -> None:
    """Preselect the first target and any others that are more likely right than wrong, or none at all."""
    for ranking, chances in zip(rankings, further, strict=True):
        ranking.selected, ranking.further = [], chances
        if not ranking.targets or ranking.no_target > _NO_TARGET:
            continue
        for target, chance in zip(ranking.targets, chances, strict=False):
            if not ranking.selected or (
                chance > 0.5 and not any(overlaps(ranking, target, other) for other in ranking.selected)
            ):
                ranking.selected.append(target)


def overlaps(ranking: Ranking, target: Target, other: Target) -> bool:
    (law, path), (other_law, other_path) = (addresses.split(ranking.address(each)) for each in (target, other))
    return law == other_law and (addresses.contains(path, other_path) or addresses.contains(other_path, path))


def _logit(chance: float) -> float:
    chance = min(max(chance, 0.001), 0.999)
    return float(np.log(chance / (1 - chance)))


def confidence_features(ranking: Ranking) -> list[float]:
    if not ranking.selected:
        return [0, 0, 0, 0, 0, 1, _logit(ranking.no_target), 0, 0]
    top = ranking.selected[0]
    others = [
        chance if target in ranking.selected else 1 - chance
        for target, chance in zip(ranking.targets[1:], ranking.further[1:].tolist(), strict=False)
        if not overlaps(ranking, target, top)
    ]
    article = sum(float(ranking.article_chances[row]) for row in {target.row for target in ranking.selected})
    alone = float(np.prod(others))
    matches = ranking.candidate(top).matches
    echo = bool(matches) and matches[0][0].same_instrument > 0
    manner = ranking.shortlist.query.form not in (0, 1)
    return [
        _logit(article),
        _logit(top.share),
        _logit(alone),
        _logit(article * top.share * alone),
        len(ranking.selected) > 1,
        0,
        0,
        echo,
        manner,
    ]
