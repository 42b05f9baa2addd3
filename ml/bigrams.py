"""Texts as sparse vectors of hashed character bigrams, which need no tokeniser."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

BITS = 18
IDF_STEPS = 20  # to a unit, so that a weight is stored in one byte
Floats = NDArray[np.float32]


def _character_classes() -> NDArray[np.uint8]:
    """2 for characters that carry meaning, 1 for hiragana, 0 for punctuation and the parts of citations."""
    classes = np.zeros(0x10000, np.uint8)
    classes[0x3041:0x3097] = 1
    for first, last in ((0x3005, 0x3005), (0x30A1, 0x30FA), (0x30FC, 0x30FC), (0x3400, 0x9FFF), (0xFF21, 0xFF5A)):
        classes[first : last + 1] = 2
    classes[[ord(char) for char in "第一二三四五六七八九十百千"]] = 0
    return classes


_CLASSES = _character_classes()


def hashed_bigrams(texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Where each text's bigrams start, and their hashes in reading order."""
    codes = np.frombuffer(("\0".join(texts) + "\0\0").encode("utf-32-le"), np.uint32)
    classes = _CLASSES[np.minimum(codes, 0xFFFF)]
    kept = np.flatnonzero((classes[:-1] == 2) & (classes[1:] > 0))
    hashes = ((codes[kept] << 16 | codes[kept + 1] & 0xFFFF) * np.uint32(2654435761)) >> (32 - BITS)
    offsets = np.cumsum([0, *(len(text) + 1 for text in texts)])
    return np.searchsorted(kept, offsets).astype(np.int32), hashes.astype(np.int32)


def _counts(texts: Sequence[str]) -> sparse.csr_array:
    starts, hashes = hashed_bigrams(texts)
    counts = sparse.csr_array((np.ones(len(hashes), np.float32), hashes, starts), shape=(len(texts), 1 << BITS))
    counts.sum_duplicates()
    return counts


def inverse_frequencies(collections: Iterable[Sequence[str]]) -> Floats:
    frequencies, total = np.zeros(1 << BITS), 0
    for texts in collections:
        np.add.at(frequencies, _counts(texts).indices, 1)
        total += len(texts)
    return np.asarray(np.round(np.log((total + 20) / (frequencies + 10)) * IDF_STEPS) / IDF_STEPS, np.float32)


def vectorise(texts: Sequence[str], idf: Floats) -> sparse.csr_array:
    """TF-IDF rows of unit length."""
    matrix = _counts(texts)
    matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
    rows = np.repeat(np.arange(len(texts)), np.diff(matrix.indptr))
    matrix.data /= np.sqrt(np.bincount(rows, matrix.data**2, len(texts)))[rows].astype(np.float32) + 1e-9
    return matrix
