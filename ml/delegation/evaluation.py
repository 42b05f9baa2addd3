"""Cross-validation by source law: no law is scored by a ranker that was trained on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from ml.bigrams import Floats
from ml.delegation import metrics
from ml.delegation.candidates import shortlists
from ml.delegation.family import Family, Library
from ml.delegation.keywords import Extractor, KeywordKind
from ml.delegation.labels import LabelledProvision, fold_of
from ml.delegation.metrics import CUTOFFS, Figures, Outcome
from ml.delegation.training import Example, train

FOLDS = 5


def make_examples(
    labels: Sequence[LabelledProvision], library: Library, progress: Callable[[int], None] = lambda done: None
) -> list[Example]:
    examples: list[Example] = []
    done = 0
    for _, group in groupby(labels, lambda label: label.document.law_id):
        own = list(group)
        asked = [pair for label in own for pair in label.queries()]
        if asked:
            made = shortlists(Family(own[0].document, library), [query for query, _ in asked])
            examples += (
                Example(shortlist, labelled.targets) for shortlist, (_, labelled) in zip(made, asked, strict=True)
            )
        progress(done := done + len(own))
    return examples


@dataclass
class Fold:
    labels: list[LabelledProvision] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    def figures(self, extract: Extractor) -> Figures:
        found = [extract([label.text], label.document.law_id)[0] for label in self.labels]
        extracted, spurious = set(), 0
        for label, keywords in zip(self.labels, found, strict=True):
            ours, theirs = metrics.scored_keywords(label, keywords)
            extracted |= {(label.address, keyword) for keyword in ours}
            spurious += sum(
                k.kind == KeywordKind.ORDER and k not in [labelled.keyword for labelled in theirs] for k in ours
            )
        queries = [example.shortlist.query for example in self.examples]
        kept = [
            o
            for o, q in zip(self.outcomes, queries, strict=True)
            if (q.source.address(q.position), q.keyword) in extracted
        ]
        return (
            metrics.keyword_figures(self.labels, found)
            | metrics.ranking_figures(self.outcomes)
            | metrics.pipeline_figures(kept, spurious, sum(bool(outcome.targets) for outcome in self.outcomes))
            | metrics.selection_figures(self.outcomes)
        )


def cross_validate(
    labels: Sequence[LabelledProvision],
    scored: Sequence[Example],
    extra: Sequence[Example],
    idf: Floats,
    progress: Callable[[int], None] = lambda done: None,
) -> list[Fold]:
    """`extra` examples are trained on, outside their own fold, but not scored."""
    folds = []
    for number in range(FOLDS):
        held = [example for example in scored if example.fold(FOLDS) == number]
        ranker = train([example for example in (*scored, *extra) if example.fold(FOLDS) != number], idf)
        rankings = ranker.rank([example.shortlist for example in held], max(CUTOFFS))
        outcomes = [
            Outcome(
                example.targets,
                list(map(ranking.address, ranking.targets)),
                frozenset(map(ranking.address, ranking.selected)),
                ranking.confidence,
            )
            for example, ranking in zip(held, rankings, strict=True)
        ]
        folds.append(
            Fold([label for label in labels if fold_of(label.document.law_id, FOLDS) == number], held, outcomes)
        )
        progress(number + 1)
    return folds


def pooled(folds: Sequence[Fold]) -> Fold:
    return Fold(
        [label for fold in folds for label in fold.labels],
        [example for fold in folds for example in fold.examples],
        [outcome for fold in folds for outcome in fold.outcomes],
    )
