"""Keeps stored citations true to the laws that are imported, in whatever order they arrive."""

from functools import lru_cache, partial
from uuid import uuid4

from ahocorasick_rs import AhoCorasick
from django.db import transaction
from django.db.models import F, Q

from legaldb import values
from legaldb.bulk import Progress, batches, in_parallel, insert_rows
from legaldb.citations import Catalogue, find_citations
from legaldb.law_numbers import parse_law_key
from legaldb.models import Basis, Citation, Law, Provision, Version
from legaldb.store import load_document
from legaldb.values import Level, cited_title

_Rows = list[tuple[object, ...]]


def change_current(law: Law, version_id: int | None, title: str) -> None:
    """Switch a law's text. Its citations go in the same step, since they are offsets into the old one."""
    if law.current_id:
        _mark_cited(set(law.bases.values_list("cited", flat=True)))
        law.citations.all().delete()
        law.bases.all().delete()
    if not (law.current_id and version_id) or title != law.title:
        announce(law)
    Law.objects.filter(id=law.id).update(
        current=version_id, title=title, linked=False, family_revision=F("family_revision") + 1
    )


def announce(law: Law) -> None:
    """A law came, went or was renamed, so the laws that cite it or its number must be read again."""
    namesakes = Law.objects.filter(number_key=law.number_key).values_list("id", flat=True)
    citing = Basis.objects.filter(cited__in=[law.number_key, *namesakes])
    Law.objects.filter(id__in=citing.values("law")).update(linked=False)


def announce_titles(titles: set[str], sample: bool) -> None:
    """Have the laws that use a new title read again.

    Their stored citations cannot say which they are: where an unknown title starts was only a guess.
    """
    names = [name for name in map(cited_title, titles) if name]
    if not names:
        return
    search = AhoCorasick(names)
    mentioning = []
    for law in Law.objects.in_use().filter(linked=True, sample=sample):
        texts = Provision.objects.of_version(law.current_id or 0).values_list("text", flat=True)
        if search.find_matches_as_indexes("\n".join(texts)):
            mentioning.append(law.id)
    for batch in batches(mentioning, 400):
        Law.objects.filter(id__in=batch).update(linked=False)


def link_waiting_laws(progress: Progress) -> bool:
    """Says whether any were waiting."""
    waiting = list(Law.objects.in_use().filter(linked=False).order_by("id").values_list("id", flat=True))
    done = 0
    for law_ids, citations, bases in in_parallel(partial(_read_citations, uuid4().hex), batches(waiting, 25)):
        with transaction.atomic():
            former = Basis.objects.filter(law__in=law_ids)
            cited = set(former.values_list("cited", flat=True)) | {str(basis[1]) for basis in bases}
            former.delete()
            Citation.objects.filter(law__in=law_ids).delete()
            insert_rows(Citation, ("law_id", *values.Citation._fields), citations)
            insert_rows(Basis, ("law_id", *values.Basis._fields), bases)
            Law.objects.filter(id__in=law_ids).update(linked=True)
            _mark_cited(cited)
        done += len(law_ids)
        progress("link", done, len(waiting))
    return bool(waiting)


def _mark_cited(cited: set[str]) -> None:
    """What delegations point to may have changed in these laws, and in the laws that these ones amended."""
    for batch in batches(cited, 400):
        paths = [number.supplement_path for number in map(parse_law_key, batch) if number]
        amended = Provision.objects.filter(level=Level.SUPPLEMENT.value, path__in=paths).values("version")
        Law.objects.filter(Q(id__in=batch) | Q(current__in=amended)).update(family_revision=F("family_revision") + 1)


@lru_cache(maxsize=2)
def _catalogue(run: str, sample: bool) -> Catalogue:
    """Built once a run in each process. The sample and real law never cite each other."""
    laws = Law.objects.in_use().filter(sample=sample).order_by("id")  # so of two with one title, the newer wins
    former = Version.objects.filter(law__in=laws).order_by("law").values_list("title", "law")
    named = ((cited_title(title), law_id) for title, law_id in (*former, *laws.values_list("title", "id")))
    titles = {title: law_id for title, law_id in named if len(title) > 1}
    return Catalogue(titles, dict(laws.values_list("number_key", "id")))


def _read_citations(run: str, law_ids: list[str]) -> tuple[list[str], _Rows, _Rows]:
    citations: _Rows = []
    bases: _Rows = []
    for law in Law.objects.filter(id__in=law_ids):
        found, rests_on = find_citations(load_document(law), _catalogue(run, law.sample))
        citations += ((law.id, *citation) for citation in found)
        bases += ((law.id, *basis) for basis in rests_on)
    return law_ids, citations, bases
