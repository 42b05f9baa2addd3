"""Imports law files: store each text, choose the one in force, find citations, index for search.

Each stage commits whole laws and can tell from the database what is left to do, so running an
import again finishes one that was killed and changes nothing otherwise.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from hashlib import blake2b
from itertools import groupby
from pathlib import Path

import orjson
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop
from filelock import FileLock

from legaldb import linking, search_index, values
from legaldb.bulk import Progress, batches, in_parallel, insert_rows, no_progress
from legaldb.egov_xml import read_law
from legaldb.law_files import LawFile, Revision, count_law_files, law_files
from legaldb.law_numbers import SAMPLE_IDS, parse_law_number
from legaldb.models import Law, Provision, Version, provision_id
from legaldb.values import InputError, Problem

_BATCH_BYTES = 3 << 20


@dataclass
class ImportReport:
    imported: int = 0
    unchanged: int = 0
    changed: bool = False  # the laws in use did; also where this run only finished a killed one
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


@dataclass
class _Parsed:
    name: str
    revision: Revision
    title: str
    number: str
    last_amended: date
    rows: list[tuple[object, ...]]  # plain tuples cross between processes much faster than named ones
    file_digest: str
    text_digest: str


def corpus_lock() -> FileLock:
    """Held by whatever changes the stored laws or reads all of them."""
    return FileLock(settings.DATA_DIR / "corpus.lock", is_singleton=True)


def import_laws(paths: Sequence[Path], progress: Progress = no_progress) -> ImportReport:
    report = ImportReport()
    total = count_law_files(paths)
    with corpus_lock():
        fresh = batches(_unseen(law_files(paths), report), _BATCH_BYTES, lambda file: len(file.xml))
        for batch in in_parallel(_parse, fresh):
            with transaction.atomic():
                for parsed in batch:
                    _store(parsed, report)
            progress("read", report.imported + report.unchanged + len(report.problems), total)
        if total and report.unchanged:  # files already stored never reach a batch
            progress("read", total, total)
        report.changed = catch_up(progress)
    return report


def catch_up(progress: Progress = no_progress) -> bool:
    """Bring current versions, citations and the search index into line with the stored texts and today's date.

    Says whether there was anything to do.
    """
    with corpus_lock():
        _choose_current(timezone.localdate())
        linked = linking.link_waiting_laws(progress)
        return search_index.synchronise(progress) or linked


@transaction.atomic
def remove_laws(law_ids: Iterable[str]) -> None:
    """Search never shows them again; the next `catch_up` drops them from its index."""
    for law in Law.objects.filter(id__in=law_ids):
        linking.change_current(law, None, law.title)
        law.delete()


def _file_digest(file: LawFile) -> str:
    digest = blake2b(repr(file.revision).encode(), digest_size=16)
    digest.update(file.xml)
    return digest.hexdigest()


def _unseen(files: Iterable[LawFile | Problem], report: ImportReport) -> Iterator[LawFile]:
    seen = set(Version.objects.values_list("file_digest", flat=True))
    for file in files:
        if isinstance(file, Problem):
            report.problems.append(file)
        elif seen and _file_digest(file) in seen:
            report.unchanged += 1
        else:
            yield file


def _parse(files: list[LawFile]) -> list[_Parsed | Problem]:
    results: list[_Parsed | Problem] = []
    for file in files:
        try:
            law = read_law(file.xml)
        except InputError as error:
            results.append(Problem.of(file.name, error))
            continue
        rows: list[tuple[object, ...]] = list(map(tuple, law.provisions))
        digests = _file_digest(file), blake2b(orjson.dumps(rows), digest_size=16).hexdigest()
        results.append(_Parsed(file.name, file.revision, law.title, law.number, law.last_amended, rows, *digests))
    return results


def _store(parsed: _Parsed | Problem, report: ImportReport) -> None:
    if isinstance(parsed, Problem):
        report.problems.append(parsed)
        return
    try:
        law = _law_of(parsed, report)
    except InputError as error:
        report.problems.append(Problem.of(parsed.name, error))
        return
    day = parsed.revision.enforced_on
    stated = {"enforced_on": day, "amended_by": parsed.revision.amended_by}
    if law.versions.filter(text_digest=parsed.text_digest, **{name: v for name, v in stated.items() if v}).exists():
        report.unchanged += 1
        return
    if parsed.title != law.title:  # has `_choose_current` announce the title, even if this text is not chosen
        Law.objects.filter(id=law.id).update(linked=False)
    version = Version.objects.create(
        law=law,
        title=parsed.title,
        enforced_on=day or parsed.last_amended,
        amended_by=parsed.revision.amended_by,
        file_digest=parsed.file_digest,
        text_digest=parsed.text_digest,
    )
    rows = ((id_, version.id, *row) for id_, row in enumerate(parsed.rows, provision_id(version.id)))
    insert_rows(Provision, ("id", "version_id", *values.Provision._fields), rows)
    report.imported += 1


def _law_of(parsed: _Parsed, report: ImportReport) -> Law:
    """The law that a file is a version of. Only the file's name can carry its id."""
    number = parse_law_number(parsed.number)
    key = number.key if number else parsed.number
    law_id = parsed.revision.law_id
    if not law_id:
        # Some ministries gave one number twice in a year, so a number alone may not be enough.
        known = list(Law.objects.filter(number_key=key).order_by("id_guessed")) if key else []
        same = [law for law in known if law.title == parsed.title] or (known if len(known) == 1 else [])
        if same:
            if not same[0].versions.filter(title=parsed.title).exists():
                note = gettext_noop("no law id in the file name; taken by its number as a version of %(title)s")
                report.notes.append(Problem(parsed.name, note, {"title": same[0].title}))
            return same[0]
        law_id = (number and number.likely_id()) or ""
        if not law_id or Law.objects.filter(id=law_id).exists():
            raise InputError(
                gettext_noop("its law id is neither in the file name nor implied by its number; name it <law id>.xml")
            )
        note = gettext_noop("no law id in the file name; %(id)s was worked out from its number")
        report.notes.append(Problem(parsed.name, note, {"id": law_id}))
    guessed = not parsed.revision.law_id
    details = {"title": parsed.title, "number": parsed.number, "number_key": key, "id_guessed": guessed}
    law, _ = Law.objects.get_or_create(id=law_id, defaults=details | {"sample": law_id in SAMPLE_IDS})
    if law.id_guessed and not guessed:
        Law.objects.filter(id=law_id).update(id_guessed=False)
    return law


def _choose_current(today: date) -> None:
    """The version in force, or the earliest if none is yet. Of one day's, the later amendment or import wins."""
    laws = Law.objects.in_bulk()
    named = {law.number_key for law in laws.values() if not law.id_guessed}
    versions = Version.objects.order_by("law", "enforced_on", "amended_by", "id")
    changed = []
    new_titles: dict[bool, set[str]] = {False: set(), True: set()}
    for law_id, group in groupby(versions.values_list("law", "enforced_on", "id", "title"), lambda row: row[0]):
        dated = list(group)
        _, _, version_id, title = [row for row in dated if row[1] <= max(today, dated[0][1])][-1]
        law = laws[law_id]
        # A law whose id was guessed wrongly gives way when it arrives under its true id.
        current = None if law.id_guessed and law.number_key in named else version_id
        if law.current_id != current:
            changed.append((law, current, title))
        if current and not law.current_id:
            new_titles[law.sample] |= {row[3] for row in dated}
        elif current and (title != law.title or not law.linked):
            new_titles[law.sample] |= {row[3] for row in dated} - {law.title}
    for sample, titles in new_titles.items():
        linking.announce_titles(titles, sample)
    for batch in batches(changed, 200):
        with transaction.atomic():
            for law, current, title in batch:
                linking.change_current(law, current, title)
