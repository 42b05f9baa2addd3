"""The dense model in use, and its index of the current orders. Both are derived data, under `models/dense/`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from legaldb.bulk import Progress, batches
from legaldb.law_numbers import instrument_class
from legaldb.models import POSITION_BITS, Law, provision_id
from legaldb.store import load_document
from ml.bigrams import Floats
from ml.delegation.corpus import Hit
from ml.delegation.dense.index import VectorIndex
from ml.delegation.dense.layouts import Mention, Passage, mention, passage, passage_positions
from ml.delegation.dense.ngrams import NgramVectors
from ml.delegation.orders import Outline
from ml.delegation.query import Query

NGRAMS = "ngrams"
_BATCH = 60_000  # passages


class Vectors(Protocol):
    def encode_mentions(self, mentions: Sequence[Mention]) -> Floats: ...

    def encode_passages(self, passages: Sequence[Passage]) -> Floats: ...


def target_laws() -> list[Law]:
    """Real orders. Nothing delegates to an act, so acts are not indexed."""
    return [law for law in Law.objects.in_use().real().order_by("id") if instrument_class(law.id) != "act"]


def load_vectors(folder: Path) -> Vectors:
    record = json.loads((folder / "model.json").read_text())
    if record["encoder"] == NGRAMS:
        return NgramVectors(folder)
    from ml.delegation.dense.encoders import TransformerEncoder

    return TransformerEncoder(str(folder), record["architecture"])


def update_index(folder: Path, progress: Progress) -> None:
    """Encode only the laws that are new or amended, and drop those no longer current."""
    path = folder / "index.npz"
    laws = {law.current_id or 0: law for law in target_laws()}
    indexed: set[int] = set()
    if path.exists():
        with np.load(path) as saved:
            indexed = set(np.unique(saved["ids"] >> POSITION_BITS).tolist())
    if indexed == laws.keys():
        return
    index, vectors = VectorIndex.load(path) if path.exists() else None, load_vectors(folder)
    if index:
        index.remove(index.ids[np.isin(index.ids >> POSITION_BITS, list(indexed - laws.keys()))])
    missing = (
        np.random.default_rng(0).permutation(sorted(laws.keys() - indexed)).tolist()
    )  # the first batch shapes a new index
    done = 0
    for batch in batches(filter(None, (_passages(laws[version]) for version in missing)), _BATCH, len):
        ids = np.array([id_ for law in batch for id_ in law])
        encoded = vectors.encode_passages([text for law in batch for text in law.values()])
        index = index or VectorIndex.shaped_by(encoded, len(ids) * len(missing) // len(batch))
        index.add(ids, encoded)
        done += len(batch)
        progress("embed", done, len(missing))
    if index:
        index.save(path)


def _passages(law: Law) -> dict[int, Passage]:
    document = load_document(law)
    if not document.provisions:  # removed while an encoder was training
        return {}
    return {
        provision_id(law.current_id or 0, at): passage(document, at) for at, _ in passage_positions(Outline(document))
    }


class StoredDense:
    """Dense search as the ranker uses it."""

    def __init__(self, folder: Path) -> None:
        self.vectors, self.index = load_vectors(folder), VectorIndex.load(folder / "index.npz")
        self.versions = {law.id: law.current_id or 0 for law in target_laws()}
        self.laws = {version: law_id for law_id, version in self.versions.items()}

    def encode(self, queries: Sequence[Query]) -> Floats:
        return self.vectors.encode_mentions([mention(query) for query in queries])

    def stored(self, law_id: str, positions: Sequence[int]) -> Floats:
        return self.index.vectors(np.array(positions, np.int64) + provision_id(self.versions.get(law_id, 0)))

    def search(self, vectors: Floats, limit: int) -> list[list[tuple[Hit, float]]]:
        cosines, ids = self.index.search(vectors, limit)
        versions, positions = np.divmod(ids, 1 << POSITION_BITS)
        return [
            [
                (Hit(self.laws[version], position), cosine)
                for version, position, cosine in zip(*row, strict=True)
                if version in self.laws
            ]
            for row in zip(versions.tolist(), positions.tolist(), cosines.tolist(), strict=True)
        ]
