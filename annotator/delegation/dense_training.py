"""Trains the dense encoder on this site's own laws and gold."""

import json
from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from django.conf import settings

from annotator.delegation import active_model
from annotator.delegation.corpus import StoredCorpus
from annotator.delegation.dense_store import NGRAMS, target_laws, update_index
from annotator.delegation.labels import site_labels
from annotator.errors import RefusedError
from legaldb import addresses
from legaldb.bulk import Progress, batches, in_parallel
from legaldb.law_numbers import instrument_class
from legaldb.models import Law
from legaldb.store import load_document
from ml.delegation.dense.pairs import Pair, make_pair, mine_pairs
from ml.delegation.family import Library
from ml.delegation.keywords import law_keywords
from ml.delegation.labels import LabelledProvision

if TYPE_CHECKING:
    from ml.delegation.dense.encoders import Encoder

LEAST_ORDERS = 200  # with fewer, the citations teach an encoder too little to help
_MOST_FAILURES = 3


def is_due() -> bool:
    """There is no encoder yet, the setting names another, or the corpus has doubled since it was trained."""
    orders = len(target_laws())
    if not settings.ININ_ENCODER or orders < LEAST_ORDERS or _failures() >= _MOST_FAILURES:
        return False
    record = active_model.record(active_model.DENSE)
    return not record or orders >= 2 * record["orders"] or (record["encoder"], record["architecture"]) != _configured()


def _configured() -> tuple[str, str]:
    return settings.ININ_ENCODER, settings.ININ_ENCODER_ARCHITECTURE


def _failure_log() -> Path:
    return active_model.home(active_model.DENSE) / "failures.log"


def _attempt() -> str:
    """What must change before a training that keeps failing is worth the worker's time again."""
    return json.dumps([*_configured(), len(target_laws())])


def _failures() -> int:
    return _failure_log().read_text().splitlines().count(_attempt()) if _failure_log().exists() else 0


def build(progress: Progress, held_out: Collection[str] = (), epochs: int | None = None) -> int:
    """Train, index, and only then put the new model in use. Returns how many pairs it learned from."""
    if not settings.ININ_ENCODER:
        raise RefusedError("ININ_ENCODER is empty, which turns dense search off.")
    attempt = _attempt()
    try:
        pairs = _build(progress, held_out, epochs)
    except Exception:
        _failure_log().parent.mkdir(parents=True, exist_ok=True)
        with _failure_log().open("a") as log:
            print(attempt, file=log)
        raise
    _failure_log().unlink(missing_ok=True)
    return pairs


def _build(progress: Progress, held_out: Collection[str], epochs: int | None) -> int:
    from ml.delegation.dense import trainer

    name, architecture = _configured()
    encoder = new_encoder(name, architecture)
    gold = [pair for pair in gold_pairs(site_labels()) if pair.source not in held_out]
    pairs = [pair for pair in mined_pairs(progress) if pair.source not in held_out] + gold
    if not pairs:
        raise RefusedError("There is nothing to train on: import some acts with their orders first.")
    laws = target_laws()
    # A law removed since it was listed has no provisions.
    database = trainer.Database.of((document for document in map(load_document, laws) if document.provisions), pairs)
    trainer.train(
        encoder, pairs, database, epochs=epochs or (1 if name == NGRAMS else 4), progress=partial(progress, "train")
    )
    with active_model.new_version(active_model.DENSE) as folder:
        encoder.save(folder)
        record = {
            "encoder": name,
            "architecture": architecture,
            "orders": len(laws),
            "pairs": len(pairs),
            "held_out": len(held_out),
            "trained_on": " ".join(sorted({pair.source for pair in gold})),
        }
        (folder / "model.json").write_text(json.dumps(record, indent=1))
        del encoder, database
        update_index(folder, progress)
    return len(pairs)


def new_encoder(name: str, architecture: str) -> "Encoder":
    import torch

    from ml.delegation.dense.encoders import NgramEncoder, TransformerEncoder

    torch.manual_seed(0)
    if architecture not in ("shared", "dual"):
        raise RefusedError("ININ_ENCODER_ARCHITECTURE is shared or dual.")
    return NgramEncoder(active_model.ranker().idf) if name == NGRAMS else TransformerEncoder(name, architecture)


def mined_pairs(progress: Progress) -> list[Pair]:
    law_ids = Law.objects.in_use().real().order_by("id").values_list("id", flat=True)
    jobs = list(batches((law_id for law_id in law_ids if instrument_class(law_id) != "ministerial"), 20))
    pairs: list[Pair] = []
    for done, found in enumerate(in_parallel(partial(_mine, uuid4().hex), jobs), 1):
        pairs += found
        progress("mine", done, len(jobs))
    _library.cache_clear()
    return pairs


@lru_cache(maxsize=1)
def _library(run: str) -> Library:
    return Library(StoredCorpus(sample=False), active_model.ranker().idf)


def _mine(run: str, law_ids: list[str]) -> list[Pair]:
    documents = map(load_document, Law.objects.filter(id__in=law_ids).order_by("id"))
    return [pair for document in documents for pair in mine_pairs(document, law_keywords(document), _library(run))]


def gold_pairs(labels: Sequence[LabelledProvision]) -> list[Pair]:
    library, known = Library(StoredCorpus(sample=False), active_model.ranker().idf), {law.id for law in target_laws()}
    pairs = []
    for label in labels:
        for query, labelled in label.queries():
            for law_id, path in map(addresses.split, sorted(labelled.targets)):
                if law_id in known and path in (order := library.order(law_id)).document.positions:
                    pairs.append(make_pair(query, order, order.document.positions[path]))
    return pairs
