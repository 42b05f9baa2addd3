"""The learned ranker: which article, how much of it, which others too, and how sure."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xgboost

from ml.bigrams import IDF_STEPS, Floats
from ml.boosting import choose, packed, predict, unpacked
from ml.delegation import granularity
from ml.delegation.candidates import Shortlist
from ml.delegation.selection import SHOWN, Ranking, Target, confidence_features, further_features, select

_BOOSTERS = ("articles", "paragraphs", "further")
_EXPANDED = 10  # articles whose paragraphs are weighed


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
            articles, paragraphs, further = (unpacked(saved[name]) for name in _BOOSTERS)
        return cls(idf, articles, paragraphs, further, json.loads((folder / "model.json").read_text()))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        trees: dict[str, Any] = {name: packed(getattr(self, name)) for name in _BOOSTERS}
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
