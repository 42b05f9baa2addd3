"""Scores as Fujita et al. define them: of keywords, of ranks at four granularities, and of the two together."""

from collections.abc import Sequence
from dataclasses import dataclass

from legaldb import addresses
from ml.delegation.keywords import Keyword
from ml.delegation.labels import LabelledKeyword, LabelledProvision

GRANULARITIES = {"law": 1, "article": 2, "paragraph": 3, "item": 4}
CUTOFFS = (1, 5, 10, 50, 100)
SURE = 0.95
_UNSCORED = ("指定", "公示")  # labels do not mark these consistently
Figures = dict[str, float]


@dataclass
class Outcome:
    """What a ranker made of one labelled keyword."""

    targets: frozenset[str]
    ranked: list[str]
    selected: frozenset[str] | None = None  # None for a retriever that only ranks
    confidence: float = 0.0


def _steps(address: str) -> tuple[str, ...]:
    law_id, path = addresses.split(address)
    steps = path.split("-") if path else []
    if steps and steps[0].startswith("s"):  # a supplementary provision is part of the article's step
        steps = ["-".join(steps[:2]), *steps[2:]]
    return (law_id, *steps)


def first_hit(ranked: Sequence[str], targets: frozenset[str], depth: int) -> int | None:
    """A target coarser than the granularity must be matched exactly; a finer one, down to the granularity."""
    wanted = {_steps(target)[:depth] for target in targets}
    return next((rank for rank, address in enumerate(ranked, 1) if _steps(address)[:depth] in wanted), None)


def _share(part: float, whole: float) -> float:
    return 100 * part / whole if whole else float("nan")


def _prf(name: str, right: int, found: int, wanted: int) -> Figures:
    return {
        f"{name} P": _share(right, found),
        f"{name} R": _share(right, wanted),
        f"{name} F1": _share(2 * right, found + wanted),
    }


def scored_keywords(label: LabelledProvision, found: Sequence[Keyword]) -> tuple[list[Keyword], list[LabelledKeyword]]:
    """The found and the labelled keywords that count. Under incomplete labels, only words that were judged do."""
    wanted = [labelled for labelled in label.keywords if not labelled.optional]
    optional = [labelled.keyword for labelled in label.keywords if labelled.optional]
    judged = [labelled.keyword for labelled in wanted] + label.rejected

    counted = [
        keyword
        for keyword in found
        if any(map(keyword.overlaps, judged))
        or (
            label.complete
            and not any(map(keyword.overlaps, optional))
            and not label.text.endswith(_UNSCORED, 0, keyword.end)
        )
    ]
    return counted, wanted


def keyword_figures(labels: Sequence[LabelledProvision], found: Sequence[Sequence[Keyword]]) -> Figures:
    right = counted = wanted = 0
    for label, keywords in zip(labels, found, strict=True):
        ours, theirs = scored_keywords(label, keywords)
        right += len(set(ours) & {labelled.keyword for labelled in theirs})
        counted, wanted = counted + len(ours), wanted + len(theirs)
    return _prf("keyword", right, counted, wanted)


def ranking_figures(outcomes: Sequence[Outcome]) -> Figures:
    answered = [outcome for outcome in outcomes if outcome.targets]
    figures: Figures = {}
    for name, depth in GRANULARITIES.items():
        ranks = [rank for outcome in answered if (rank := first_hit(outcome.ranked, outcome.targets, depth))]
        figures |= {f"{name} R@{k}": _share(sum(rank <= k for rank in ranks), len(answered)) for k in CUTOFFS}
        figures[f"{name} MRR"] = _share(sum(1 / rank for rank in ranks), len(answered))
    return figures


def selection_figures(outcomes: Sequence[Outcome]) -> Figures:
    exact = [outcome.selected == outcome.targets for outcome in outcomes]
    sure = [right for right, outcome in zip(exact, outcomes, strict=True) if outcome.confidence >= SURE]
    none = [not outcome.targets for outcome in outcomes if not outcome.selected]
    return {
        "selected exact": _share(sum(exact), len(exact)),
        "confident share": _share(len(sure), len(exact)),
        "confident exact": _share(sum(sure), len(sure)),
        **_prf("no target", sum(none), len(none), sum(not outcome.targets for outcome in outcomes)),
    }


def pipeline_figures(extracted: Sequence[Outcome], spurious: int, wanted: int) -> Figures:
    """Right only where both the span and the first target are. `extracted` has the spans that were found."""
    linked = [outcome for outcome in extracted if outcome.selected]
    figures: Figures = {}
    for name, depth in GRANULARITIES.items():
        right = sum(first_hit(outcome.ranked[:1], outcome.targets, depth) == 1 for outcome in linked)
        figures |= _prf(f"pipeline {name}", right, len(linked) + spurious, wanted)
    return figures
