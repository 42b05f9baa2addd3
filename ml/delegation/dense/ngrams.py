"""The encoder for sites without a GPU: a learned vector for each hashed bigram and each article number, summed.

Encoding needs only NumPy and SciPy. `encoders.NgramEncoder` learns the table.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ml.bigrams import BITS, Floats, hashed_bigrams
from ml.delegation.dense.layouts import Mention, Passage

NUMBER_ROWS = 1 << 14
ROWS = (1 << BITS) + NUMBER_ROWS
_NUMBER = re.compile(r"(第[一二三四五六七八九十百千]+条(?:の[一二三四五六七八九十]+)*)(第[一二三四五六七八九十]+項)?")
_NEAR = 24  # characters on each side of a keyword that say most about it


def _bag(texts: Sequence[str], idf: Floats, weight: float) -> sparse.csr_array:
    starts, hashes = hashed_bigrams(texts)
    return _weighted(idf[hashes], hashes, starts, weight)


def _weighted(
    values: Floats, columns: NDArray[np.integer], starts: NDArray[np.integer], weight: float
) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    lengths = np.sqrt(np.bincount(rows, values**2, len(starts) - 1)) + 1e-6
    return sparse.csr_array(
        ((values * weight / lengths[rows]).astype(np.float32), columns, starts), shape=(len(starts) - 1, ROWS)
    )


def _numbers(texts: Sequence[str], weight: float) -> sparse.csr_array:
    found = [
        [name for article, paragraph in _NUMBER.findall(text)[:3] for name in (article, article + paragraph)]
        for text in texts
    ]
    columns = np.array(
        [(1 << BITS) + crc32(name.encode()) % NUMBER_ROWS for names in found for name in names], np.int32
    )
    return _weighted(np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, found)]), weight)


def _joined(*parts: sparse.csr_array) -> sparse.csr_array:
    """The sum of matrices, without the cost of merging their entries."""
    wide = sparse.hstack(parts, format="csr")
    return sparse.csr_array((wide.data, wide.indices % ROWS, wide.indptr), shape=parts[0].shape)


def mention_features(mentions: Sequence[Mention], idf: Floats) -> sparse.csr_array:
    headers = [mention.header for mention in mentions]
    return _joined(
        _bag(headers, idf, 1.0),
        _bag([f"{mention.left}、{mention.right}" for mention in mentions], idf, 0.7),
        _bag([mention.left[-_NEAR:] + mention.keyword + mention.right[:_NEAR] for mention in mentions], idf, 0.7),
        _numbers([header.rpartition("）")[2] for header in headers], 0.7),
    )


def passage_features(passages: Sequence[Passage], idf: Floats) -> sparse.csr_array:
    texts = [passage.text for passage in passages]
    return _joined(
        _bag([passage.header for passage in passages], idf, 1.0), _bag(texts, idf, 1.0), _numbers(texts, 0.7)
    )


class NgramVectors:
    def __init__(self, folder: Path) -> None:
        self.table = np.load(folder / "table.npy", mmap_mode="r")  # shared between processes
        self.idf = np.load(folder / "idf.npy")

    def encode_mentions(self, mentions: Sequence[Mention]) -> Floats:
        return unit(mention_features(mentions, self.idf) @ self.table)

    def encode_passages(self, passages: Sequence[Passage]) -> Floats:
        return unit(passage_features(passages, self.idf) @ self.table)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)
