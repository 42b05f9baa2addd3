"""Trains the ranker on gold."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass

import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy.optimize import minimize

from legaldb.values import InputError
from ml.bigrams import Floats
from ml.boosting import fit_chooser, fit_classifier, predict
from ml.delegation import features, granularity
from ml.delegation.candidates import Shortlist
from ml.delegation.keywords import KeywordKind, find_keywords
from ml.delegation.labels import LabelledProvision, fold_of
from ml.delegation.metrics import scored_keywords
from ml.delegation.ranker import Ranker, order_targets
from ml.delegation.selection import FURTHER_FEATURES, Ranking, confidence_features, further_features, select

LEAST_KEYWORDS, LEAST_LAWS = 100, 8
_FOLDS = 4
# Evidence that can only speak for a candidate. Saying so lets a little gold go a long way.
_RISING = (
    "cite_weight weight_gap similarity similarity_gap cite_reach cite_use cite_lead cite_before cite_after fit "
    "by_title by_enactment enactment_reach title_reach law_neighbours law_best_weight law_best_similarity in_place "
    "context_body context_lead context_heading matter_body matter_lead matter_heading heading_heading heading_body "
    "context_body_gap matter_body_gap matter_heading_gap heading_heading_gap similarity_ratio rival_similarity "
    "cite_naming cite_forms_agree whole_dedicated whole_broad topic dense_gap dense_score same_part echo_before "
    "echo_after title_context title_matter cite_opens cite_topic cite_detail chance article_chance weight_ratio "
)
_FALLING = (
    "weight_rank similarity_rank rank dense_rank part_of_dedicated anchor_distance place_gap order_among_rivals "
    "delegates_on lead_is_foreign"
)
_DIRECTIONS = dict.fromkeys(_RISING.split(), 1) | dict.fromkeys(_FALLING.split(), -1)


@dataclass(slots=True)
class Example:
    shortlist: Shortlist
    targets: frozenset[str]  # empty for "no target"

    def fold(self, folds: int, salt: str = "") -> int:
        return fold_of(self.shortlist.query.source.law_id, folds, salt)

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
    laws = {example.shortlist.query.source.law_id for example in examples}
    if len(examples) < LEAST_KEYWORDS or len(laws) < LEAST_LAWS:
        message = "A ranker needs gold for at least %(keywords)s order keywords in %(laws)s laws to train on."
        raise InputError(message, keywords=LEAST_KEYWORDS, laws=LEAST_LAWS)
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
            if (
                example.shortlist.has_dense
            ):  # the same model serves before the index is built, and for hand-added keywords
                groups.append(example.shortlist.without(features.DENSE).features)
                right.append(rows)
        for row in np.flatnonzero(rows[:-1])[:3].tolist():
            options = granularity.options(example.shortlist, row)
            document = example.shortlist.candidates[row].member.order.document
            chosen = np.array([document.address(position) in example.targets for position in options.positions])
            if options.features is not None and chosen.any():
                option_groups.append(options.features)
                right_options.append(chosen)
    return (
        fit_chooser(
            groups, right, features.NAMES, _DIRECTIONS, _rounds(700, examples), seed, max_depth=7, colsample_bynode=0.1
        ),
        fit_chooser(option_groups, right_options, granularity.FEATURES, {}, _rounds(450, examples), seed, max_depth=6),
    )


def _rounds(most: int, examples: Sized) -> int:
    """Less gold supports fewer trees."""
    return round(most * min(1, 0.2 + len(examples) / 2500))


def _fit_further(pairs: Sequence[tuple[Example, Ranking]], seed: int) -> xgboost.Booster:
    """Given that the first target is right, which others are too?"""
    rows, labels = [], []
    for example, ranking in pairs:
        if ranking.targets and ranking.address(top := ranking.targets[0]) in example.targets:
            for target, row in zip(ranking.targets, further_features(ranking), strict=False):
                if not ranking.overlap(target, top):
                    rows.append(row)
                    labels.append(ranking.address(target) in example.targets)
    return fit_classifier(
        np.array(rows), labels, FURTHER_FEATURES, _DIRECTIONS, _rounds(400, pairs), seed, colsample_bynode=0.2
    )


def _fit_confidence(pairs: Sequence[tuple[Example, Ranking]]) -> list[float]:
    """Logistic regression on whether the preselection was exactly right."""
    rows = np.array([[1, *confidence_features(ranking)] for _, ranking in pairs], float)
    signs = np.array(
        [1 if set(map(ranking.address, ranking.selected)) == example.targets else -1 for example, ranking in pairs]
    )

    def loss(weights: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -signs * (rows @ weights)).sum() + weights[1:] @ weights[1:] / 2)

    return [round(float(weight), 5) for weight in minimize(loss, np.zeros(rows.shape[1])).x]


def unranked_precision(labels: Sequence[LabelledProvision]) -> float:
    """How often an ordinance or notice keyword that the patterns find is one, by the rule of succession."""
    right: list[bool] = []
    for label in labels:
        found, wanted = scored_keywords(label, find_keywords(label.text, label.document.law_id))
        right += (k in [labelled.keyword for labelled in wanted] for k in found if k.kind != KeywordKind.ORDER)
    return round((sum(right) + 1) / (len(right) + 2), 3)
