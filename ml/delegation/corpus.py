"""What the ranker needs to know about the stored laws, whatever stores them."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from legaldb.values import Basis, Citation, Document
from ml.bigrams import Floats
from ml.delegation.query import Query


class LowerLaw(NamedTuple):
    law_id: str
    number: str
    basis: Basis


class Hit(NamedTuple):
    law_id: str
    position: int


class DenseSearch(Protocol):
    """Vectors of the stored provisions, and the encoder that made them."""

    def encode(self, queries: Sequence[Query]) -> Floats: ...

    def stored(self, law_id: str, positions: Sequence[int]) -> Floats:
        """Zeros for what is not in the index."""

    def search(self, vectors: Floats, limit: int) -> list[list[tuple[Hit, float]]]:
        """The nearest provisions in the whole corpus, and their cosines."""


class Corpus(Protocol):
    def document(self, law_id: str) -> Document: ...

    def citing(self, cited: str) -> list[LowerLaw]:
        """The orders that cite this law."""

    def citations(self, law_id: str, cited: str) -> list[Citation]:
        """Where one law cites another, in reading order."""

    def parents(self, law_id: str) -> list[str]:
        """The laws that this order implements."""

    def amender(self, number: str) -> str:
        """What citations call the amending law with this number."""

    def similar(self, text: str, instrument_class: str | None, limit: int) -> list[Hit]:
        """Provisions anywhere in the corpus that read like this text."""
