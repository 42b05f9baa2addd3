"""Boosted trees that choose one row of a group, or say yes or no to a row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import orjson
import xgboost
from numpy.typing import NDArray

from ml.bigrams import Floats


def softmax_within(scores: Floats, sizes: NDArray[np.int64]) -> Floats:
    starts = np.cumsum(sizes) - sizes
    powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return np.asarray(powers / np.repeat(np.add.reduceat(powers, starts), sizes), np.float32)


def _settings(names: Sequence[str], directions: Mapping[str, int], seed: int, **changes: Any) -> dict[str, Any]:
    return {
        "eta": 0.05,
        "max_depth": 5,
        "min_child_weight": 0.5,
        "lambda": 5,
        "subsample": 0.8,
        "colsample_bynode": 0.15,
        "max_bin": 64,
        "seed": seed,
        "monotone_constraints": tuple(directions.get(name, 0) for name in names),
    } | changes


def fit_chooser(
    groups: Sequence[Floats],
    right: Sequence[NDArray[np.bool_]],
    names: Sequence[str],
    directions: Mapping[str, int],
    rounds: int,
    seed: int,
    **changes: Any,
) -> xgboost.Booster:
    """Learn scores whose softmax within a group is the chance that the row is right."""
    if not groups:  # nothing to learn from, so no preference
        groups, right = [np.zeros((1, len(names)), np.float32)], [np.ones(1, bool)]
    sizes = np.array([len(group) for group in groups])
    starts = np.cumsum(sizes) - sizes
    labels = np.concatenate(right).astype(np.float32)
    even = labels / np.repeat(np.add.reduceat(labels, starts), sizes)

    def objective(scores: Floats, _: xgboost.DMatrix) -> tuple[Floats, Floats]:
        chances = softmax_within(scores, sizes)
        # Of several right rows any may come first, so most of the pull goes to the one that already leads.
        target = 0.7 * softmax_within(np.where(labels > 0, scores, -1e9).astype(np.float32), sizes) + 0.3 * even
        return chances - target, np.maximum(chances * (1 - chances), 1e-4)

    data = xgboost.QuantileDMatrix(np.vstack(groups), labels, max_bin=64)
    return xgboost.train(_settings(names, directions, seed, base_score=0, **changes), data, rounds, obj=objective)


def fit_classifier(
    rows: Floats,
    labels: Sequence[bool],
    names: Sequence[str],
    directions: Mapping[str, int],
    rounds: int,
    seed: int,
    **changes: Any,
) -> xgboost.Booster:
    if not labels:
        rows, labels = np.zeros((1, len(names)), np.float32), [False]
    prior = (sum(labels) + 0.5) / (len(labels) + 1)
    settings = _settings(names, directions, seed, objective="binary:logistic", base_score=prior, **changes)
    return xgboost.train(settings, xgboost.QuantileDMatrix(rows, np.array(labels), max_bin=64), rounds)


def predict(booster: xgboost.Booster, groups: Sequence[Floats]) -> list[Floats]:
    if not groups:
        return []
    return np.split(booster.inplace_predict(np.vstack(groups)), np.cumsum([len(group) for group in groups])[:-1])


def choose(booster: xgboost.Booster, groups: Sequence[Floats]) -> list[Floats]:
    """Each row's chance within its group."""
    if not groups:
        return []
    sizes = np.array([len(group) for group in groups])
    chances = softmax_within(booster.inplace_predict(np.vstack(groups)), sizes)
    return np.split(chances, np.cumsum(sizes)[:-1])


def packed(booster: xgboost.Booster) -> NDArray[np.uint8]:
    """The trees without their training statistics, which prediction does not read and which do not compress."""
    model = orjson.loads(booster.save_raw("json"))
    for tree in model["learner"]["gradient_booster"]["model"]["trees"]:
        tree |= {name: [0.0] * len(tree[name]) for name in ("base_weights", "loss_changes", "sum_hessian")}
    return np.frombuffer(xgboost.Booster(model_file=bytearray(orjson.dumps(model))).save_raw("ubj"), np.uint8)


def unpacked(trees: NDArray[np.uint8]) -> xgboost.Booster:
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(trees))
