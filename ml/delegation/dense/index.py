"""A Faiss index of unit vectors under the caller's ids, which can grow and shrink without being rebuilt."""

from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from ml.bigrams import Floats

Ids = NDArray[np.int64]
_PROBES = 12


class VectorIndex:
    def __init__(self, index: Any, ids: Ids) -> None:
        self._index, self.ids = index, ids  # the ids in order

    @classmethod
    def shaped_by(cls, sample: Floats, expected: int) -> "VectorIndex":
        """An empty index whose cells suit vectors like these, one byte a dimension."""
        cells = max(1, min(int(2 * expected**0.5), len(sample) // 40)) if expected > 5000 else 1
        index: Any = faiss.index_factory(sample.shape[1], f"IVF{cells},SQ8", faiss.METRIC_INNER_PRODUCT)
        index.cp.min_points_per_centroid = 1
        index.sq.rangestat_arg = 0.2  # room for vectors added later
        index.train(sample)
        index.set_direct_map_type(faiss.DirectMap.Hashtable)  # type: ignore[attr-defined]
        return cls(index, np.zeros(0, np.int64))

    @classmethod
    def load(cls, path: Path) -> "VectorIndex":
        with np.load(path) as saved:
            return cls(faiss.deserialize_index(saved["index"]), saved["ids"])

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial.npz")
        np.savez(partial, index=faiss.serialize_index(self._index), ids=self.ids)
        partial.replace(path)

    def add(self, ids: Ids, vectors: Floats) -> None:
        self._index.add_with_ids(vectors, ids)
        self.ids = np.sort(np.concatenate([self.ids, ids]), kind="stable")

    def remove(self, ids: Ids) -> None:
        self._index.remove_ids(faiss.IDSelectorArray(ids))
        self.ids = np.setdiff1d(self.ids, ids, assume_unique=True)

    def vectors(self, ids: Ids) -> Floats:
        """Zeros for an id that is not here."""
        found = np.zeros((len(ids), self._index.d), np.float32)
        known = np.searchsorted(self.ids, ids, "right") > np.searchsorted(self.ids, ids)
        if known.any():
            found[known] = self._index.reconstruct_batch(ids[known])
        return found

    def search(self, vectors: Floats, limit: int, probes: int = _PROBES) -> tuple[Floats, Ids]:
        """Cosines and ids, nearest first; the id is -1 where there are too few."""
        self._index.nprobe = probes
        cosines, ids = self._index.search(vectors, limit)
        return cosines, ids
