"""Reads stored laws back as plain values."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

from django.db import connection

from legaldb import addresses, models
from legaldb.bulk import batches
from legaldb.values import Citation, Document, Level, Provision, cited_title

_COLUMNS = ", ".join(f'"{name}"' for name in Provision._fields)


def provisions_between(first_id: int, last_id: int) -> list[Provision]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {_COLUMNS} FROM legaldb_provision WHERE id BETWEEN %s AND %s ORDER BY id", [first_id, last_id]
        )
        return list(map(Provision._make, cursor.fetchall()))


def load_document(law: models.Law) -> Document:
    version = law.current_id or 0
    provisions = provisions_between(models.provision_id(version), models.provision_id(version + 1) - 1)
    return Document(law.id, law.title, law.number, provisions)


def load_citations(law_id: str, cited: str) -> list[Citation]:
    columns = ", ".join(f'"{name}"' for name in Citation._fields)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM legaldb_citation WHERE law_id = %s AND cited = %s", [law_id, cited])
        return sorted(map(Citation._make, cursor.fetchall()))


@dataclass(frozen=True)
class Passage:
    """A provision of a law's current text, with what a reader needs to place it."""

    id: int
    law_id: str
    law_title: str
    law_number: str
    sample: bool
    provision: Provision

    @property
    def address(self) -> str:
        return addresses.join(self.law_id, self.provision.path)

    @property
    def citation(self) -> str:
        """As editors write it: 離島航路整備法施行規則第四条."""
        return cited_title(self.law_title) + self.provision.label

    @property
    def version_id(self) -> int:
        return self.id >> models.POSITION_BITS

    @property
    def position(self) -> int:
        return self.id & ((1 << models.POSITION_BITS) - 1)

    def subtree(self, limit: int = 1 << models.POSITION_BITS) -> list[Provision]:
        size = min(self.provision.size, limit)
        return provisions_between(self.id, self.id + size) if size else [self.provision]

    def digest(self) -> str:
        """Changes when the wording does. A whole law is the same target however it is amended."""
        if self.provision.level == Level.LAW:
            return ""
        return text_digest("\n".join(provision.text for provision in self.subtree()))


def text_digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


_PASSAGE = "p.id, l.id, l.title, l.number, l.sample, " + ", ".join(f'p."{name}"' for name in Provision._fields)


def _passages(sql: str, parameters: list[str] | list[int]) -> list[Passage]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return [
            Passage(id_, law_id, title, number, bool(sample), Provision._make(provision))
            for id_, law_id, title, number, sample, *provision in cursor.fetchall()
        ]


def find_passages(wanted: Iterable[str]) -> dict[str, Passage]:
    """The current text at each address, under the address as it was given. Unknown ones are left out."""
    parts = {address: addresses.split(address) for address in wanted if "\0" not in address}
    found = {}
    for batch in batches(set(parts.values()), 400):
        sql = (
            f"WITH wanted (law_id, path) AS (VALUES {', '.join(['(%s, %s)'] * len(batch))}) SELECT {_PASSAGE} "
            "FROM wanted w CROSS JOIN legaldb_law l CROSS JOIN legaldb_provision p "  # CROSS fixes SQLite's join order
            "WHERE l.id = w.law_id AND p.version_id = l.current_id AND p.path = w.path"
        )
        for passage in _passages(sql, [part for pair in batch for part in pair]):
            found[passage.law_id, passage.provision.path] = passage
    return {address: found[pair] for address, pair in parts.items() if pair in found}


def find_passage(address: str) -> Passage | None:
    """Like `find_passages`, and a deleted article is found in the range that stands for it."""
    if passage := find_passages([address]).get(address):
        return passage
    law_id, path = addresses.split(address.replace("\0", ""))
    version = models.Law.objects.filter(id=law_id).values_list("current", flat=True).first() or 0
    ranges = models.Provision.objects.filter(version=version, path__contains=":").values_list("path", flat=True)
    merged = next((addresses.join(law_id, found) for found in ranges if addresses.covers(found, path)), None)
    return find_passages([merged])[merged] if merged else None


def passages_by_id(ids: list[int]) -> list[Passage]:
    """In the order given, without those of superseded versions."""
    found: dict[int, Passage] = {}
    for batch in batches(ids, 800):
        sql = (
            f"SELECT {_PASSAGE} FROM legaldb_provision p CROSS JOIN legaldb_law l "
            f"WHERE l.current_id = p.version_id AND p.id IN ({', '.join(['%s'] * len(batch))})"
        )
        found |= {passage.id: passage for passage in _passages(sql, batch)}
    return [found[id_] for id_ in ids if id_ in found]
