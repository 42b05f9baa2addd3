"""Trains the ranker on gold."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy.optimize import minimize

from ml.bigrams import Floats
from ml.boosting import fit_chooser, fit_classifier, predict
from ml.delegation import candidates, granularity
from ml.delegation.candidates import Shortlist
from ml.delegation.ranker import (
    FURTHER_FEATURES,
    Ranker,
    Ranking,
    confidence_features,
    further_features,
    order_targets,
    overlaps,
    select,
)

_FOLDS = 4
# Evidence that can only speak for a candidate. Saying so lets a little gold go a long way.
_RISING = (
    "cite_weight weight_gap similarity similarity_gap cite_reach cite_use cite_lead cite_before cite_after fit by_title "
    "by_enactment enactment_reach title_reach law_neighbours law_best_weight law_best_similarity in_place context_body "
    "context_lead context_heading matter_body matter_lead matter_heading heading_heading heading_body heading_gap "
    "echo_before echo_after title_context title_matter cite_opens cite_topic cite_detail chance article_chance weight_ratio"
)
_DIRECTIONS = dict.fromkeys(_RISING.split(), 1) | {"weight_rank": -1, "similarity_rank": -1, "rank": -1}


@dataclass(slots=True)
class Example:
    shortlist: Shortlist
    targets: frozenset[str]  # empty for "no target"

    def fold(self, folds: int, salt: str = "") -> int:
        """By source law, since one law's keywords resemble each other."""
        return crc32((salt + self.shortlist.query.source.law_id).encode()) % folds

    def right_rows(self) -> NDArray[np.bool_]:
        holds = [
            any(
                target == c.address or (c.article >= 0 and target.startswith(c.address + "-"))
                for target in self.targets
            )
            for c in self.shortlist.candidates
        ]
        return np.array([*holds, not self.targets])


def train(examples: Sequence[Example], idf: Floats, seed: int = 0) -> Ranker:
    """The later stages learn from rankings by models that have not seen the law, as they will be in use."""
    unseen: list[tuple[Example, Ranking]] = []
    for fold in range(_FOLDS):
        held = [example for example in examples if example.fold(_FOLDS, "inner") == fold]
        rest = [example for example in examples if example.fold(_FOLDS, "inner") != fold]
        unseen += zip(
            held, order_targets(*_fit_order(rest, seed), [example.shortlist for example in held]), strict=True
        )
    for fold in range(_FOLDS):
        rankings = [ranking for example, ranking in unseen if example.fold(_FOLDS, "inner") == fold]
        further = _fit_further([pair for pair in unseen if pair[0].fold(_FOLDS, "inner") != fold], seed)
        select(rankings, predict(further, [further_features(ranking) for ranking in rankings]))
    record = {"seed": seed, "confidence": _fit_confidence(unseen)}
    return Ranker(idf, *_fit_order(examples, seed), _fit_further(unseen, seed), record)


def _fit_order(examples: Sequence[Example], seed: int) -> tuple[xgboost.Booster, xgboost.Booster]:
    groups, right, option_groups, right_options = [], [], [], []
    for example in examples:
        rows = example.right_rows()
        if rows.any() and len(rows) > 1:
            groups.append(example.shortlist.features)
            right.append(rows)
        for row in np.flatnonzero(rows[:-1])[:3].tolist():
            options = granularity.options(example.shortlist, row)
            document = example.shortlist.candidates[row].member.order.document
            chosen = np.array([document.address(position) in example.targets for position in options.positions])
            if options.features is not None and chosen.any():
                option_groups.append(options.features)
                right_options.append(chosen)
    return (
        fit_chooser(groups, right, candidates.FEATURES, _DIRECTIONS, 250, seed),
        fit_chooser(option_groups, right_options, granularity.FEATURES, {}, 150, seed, max_depth=4),
    )


def _fit_further(pairs: Sequence[tuple[Example, Ranking]], seed: int) -> xgboost.Booster:
    """Given that the first target is right, which others are too?"""
    rows, labels = [], []
    for example, ranking in pairs:
        if ranking.targets and ranking.address(top := ranking.targets[0]) in example.targets:
            for target, row in zip(ranking.targets, further_features(ranking), strict=False):
                if not overlaps(ranking, target, top):
                    rows.append(row)
                    labels.append(ranking.address(target) in example.targets)
    return fit_classifier(np.array(rows), labels, FURTHER_FEATURES, _DIRECTIONS, 120, seed, max_depth=4)


def _fit_confidence(pairs: Sequence[tuple[Example, Ranking]]) -> list[float]:
    """Logistic regression on whether the preselection was exactly right."""
    rows = np.array([[1, *confidence_features(ranking)] for _, ranking in pairs], float)
    signs = np.array(
        [1 if set(map(ranking.address, ranking.selected)) == example.targets else -1 for example, ranking in pairs]
    )

    def loss(weights: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -signs * (rows @ weights)).sum() + weights[1:] @ weights[1:] / 2)

    return [round(float(weight), 5) for weight in minimize(loss, np.zeros(rows.shape[1])).x]
