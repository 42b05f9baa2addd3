"""Trains the keyword models, and puts in use whichever extractor is best on held-out gold."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import torch

from annotator.delegation import active_model
from annotator.errors import RefusedError
from legaldb.bulk import Progress
from legaldb.models import Law
from legaldb.store import load_document
from legaldb.values import Level
from ml.delegation.keyword_models import METHODS, KeywordModel, Window, windows
from ml.delegation.keywords import Extractor, find_all_keywords, find_keywords
from ml.delegation.labels import LabelledProvision, fold_of
from ml.delegation.metrics import Figures, keyword_figures

LEAST_HELD_OUT = 100  # keywords; with fewer, a difference in F1 is chance
_GOLD_REPEATS = 3  # so that corrections outweigh the patterns that they correct
_MOST_FROM_A_LAW = 12


@dataclass
class Contest:
    figures: dict[str, Figures]
    winner: str
    held_out: int


def _held_out(law_id: str) -> bool:
    """Fixed for good by the law's id, so a model in use has never trained on what the next is scored on."""
    return fold_of(law_id, 3, "keywords") == 0


def hold_contest(
    labels: Sequence[LabelledProvision],
    source: str,
    methods: Sequence[str],
    silver: int,
    epochs: int,
    progress: Progress,
) -> Contest:
    test = [label for label in labels if _held_out(label.document.law_id)]
    count = sum(not labelled.optional for label in test for labelled in label.keywords)
    if count < LEAST_HELD_OUT:
        raise RefusedError(
            f"Only {count} keywords of gold are held out; {LEAST_HELD_OUT} are needed to tell extractors apart."
        )
    gold = [
        w
        for label in labels
        if not _held_out(label.document.law_id)
        for w in windows(label.text, label.document.law_id, label.spans())
    ]
    examples = gold * _GOLD_REPEATS + list(_silver(silver, {label.address for label in labels}))
    dictionary = {window.text[start:end] for window in examples for start, end, _ in window.keywords}

    def score(extract: Extractor) -> Figures:
        return keyword_figures(test, [extract([label.text], label.document.law_id)[0] for label in test])

    # On a tie the earlier wins: the patterns are far quicker, and a model in use saves pre-annotating again.
    figures = {"patterns": score(find_all_keywords)}
    if active_model.folder(active_model.KEYWORDS):
        figures["in use"] = score(active_model.extractor())
    models: dict[str, KeywordModel] = {}
    for method in methods:
        torch.manual_seed(0)
        models[method] = METHODS[method](source, dictionary)
        models[method].fit(examples, epochs, 0, partial(progress, method))
        figures[method] = score(models[method].extract)
    winner = max(figures, key=lambda name: figures[name]["keyword F1"])
    if winner == "patterns":
        active_model.retire(active_model.KEYWORDS)
    elif winner in models:
        with active_model.new_version(active_model.KEYWORDS) as folder:
            seen = " ".join(sorted({label.address for label in labels if not _held_out(label.document.law_id)}))
            record = {"source": source, "windows": len(examples), "figures": figures, "trained_on": seen}
            models[winner].save(folder, record)
    return Contest(figures, winner, count)


def _silver(limit: int, labelled: set[str]) -> Iterator[Window]:
    """The patterns' own output on a spread of laws, which is what a model starts from."""
    chance = random.Random(0)
    laws = [law for law in Law.objects.in_use().real().order_by("id") if not _held_out(law.id)]
    for law in chance.sample(laws, len(laws)):
        document = load_document(law)
        texts = [
            p.text
            for at, p in enumerate(document.provisions)
            if p.level in (Level.PARAGRAPH, Level.ITEM)
            and not p.path.startswith("s")
            and document.address(at) not in labelled
        ]
        found = [window for text in texts for window in windows(text, law.id, find_keywords(text, law.id))]
        # Most laws are small orders with no keyword, so a law's share follows how many it has.
        share = min(len(found), 1 + min(sum(bool(window.keywords) for window in found) // 2, _MOST_FROM_A_LAW), limit)
        yield from chance.sample(found, share)
        if not (limit := limit - share):
            return
