"""The stored laws, as the ranker sees them."""

from django.db import connection
from django.db.models import Q

from legaldb import search_index, store, values
from legaldb.law_numbers import instrument_class, parse_law_number
from legaldb.models import Basis, Law
from ml.delegation.corpus import Hit, LowerLaw


class StoredCorpus:
    """Either the real laws or the sample, never both."""

    def __init__(self, sample: bool) -> None:
        self.sample = sample

    def document(self, law_id: str) -> values.Document:
        return store.load_document(Law.objects.get(id=law_id))

    def citing(self, cited: str) -> list[LowerLaw]:
        columns = ", ".join(f"b.{name}" for name in values.Basis._fields)
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT l.id, l.number, {columns} FROM legaldb_basis b JOIN legaldb_law l ON l.id = b.law_id "
                "WHERE b.cited = %s AND l.sample = %s ORDER BY l.id",
                [cited, self.sample],
            )
            rows = cursor.fetchall()
        return [
            LowerLaw(row[0], row[1], values.Basis._make(row[2:])) for row in rows if instrument_class(row[0]) != "act"
        ]

    def citations(self, law_id: str, cited: str) -> list[values.Citation]:
        return store.load_citations(law_id, cited)

    def parents(self, law_id: str) -> list[str]:
        if instrument_class(law_id) == "act":
            return []
        bases = Basis.objects.filter(Q(by_title=True) | Q(by_alias=True), law=law_id)
        return list(bases.order_by("-citations", "cited").values_list("cited", flat=True)[:2])

    def amender(self, number: str) -> str:
        parsed = parse_law_number(number)
        key = parsed.key if parsed else number
        return (
            Law.objects.in_use().filter(number_key=key, sample=self.sample).values_list("id", flat=True).last() or key
        )

    def similar(self, text: str, instrument_class: str | None, limit: int) -> list[Hit]:
        tags = ["sample" if self.sample else "real", "main", f"class:{instrument_class or 'ministerial'}"]
        return [Hit(hit.law_id, hit.position) for hit in store.passages_by_id(search_index.similar(text, tags, limit))]
