"""Stores tasks and suggestions ahead of the annotators. It never alters a decision."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

import orjson
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from annotator.delegation import active_model
from annotator.delegation.models import Coverage
from annotator.models import Decision, State, Status, Suggestion, Task, placement
from legaldb import addresses
from legaldb.bulk import Progress, batches, in_parallel, insert_rows
from legaldb.law_numbers import instrument_class
from legaldb.models import Law
from legaldb.store import load_document, text_digest
from legaldb.values import Document
from ml.delegation.keywords import Extractor, Keyword, guess_kind, law_keywords, with_span
from ml.delegation.query import law_queries

if TYPE_CHECKING:
    from ml.delegation.suggester import Proposal, Suggester

KIND = "delegation"
_SUGGESTION_FIELDS = ("task_id", "start", "end", "model_version", "digest", "confidence", "answer", "candidates")


class Row(NamedTuple):
    """A proposal, ready to cross between processes and be stored."""

    source: str
    position: int
    quote: str
    start: int
    end: int
    model_version: str
    digest: str
    confidence: float
    answer: str
    candidates: str

    @classmethod
    def of(cls, document: Document, proposal: "Proposal", version: str) -> "Row":
        start, end, kind = proposal.keyword
        evidence = [
            span
            for target in proposal.candidates
            if target["address"] in proposal.selected
            for span in target["evidence"]
        ]
        answer = orjson.dumps(
            {"verdict": proposal.verdict, "kind": kind, "targets": proposal.selected, "evidence": evidence}
        ).decode()
        candidates = orjson.dumps(proposal.candidates).decode()
        digest = text_digest(f"{version}{proposal.confidence}{answer}{candidates}")
        quote = document.provisions[proposal.position].text[start:end]
        return cls(
            document.address(proposal.position),
            proposal.position,
            quote,
            start,
            end,
            version,
            digest,
            proposal.confidence,
            answer,
            candidates,
        )


def store_suggestions(rows: Iterable[tuple[int, Row]]) -> None:
    insert_rows(Suggestion, _SUGGESTION_FIELDS, [(task_id, *row[3:]) for task_id, row in rows])


def suggest(progress: Progress, law_ids: Collection[str] | None = None) -> None:
    """Pre-annotate the laws whose text, orders or model have changed since they last were."""
    covered = Q(
        delegation_coverage__family_revision=F("family_revision"),
        delegation_coverage__model_version=active_model.model_version(),
    )
    laws = Law.objects.in_use().exclude(covered).order_by("-id")
    due = [law_id for law_id in laws.values_list("id", flat=True) if law_ids is None or law_id in law_ids]
    # Acts first, as annotators get them.
    _run([(law_id, None) for law_id in sorted(due, key=lambda law_id: instrument_class(law_id) != "act")], progress)


def suggest_sources(sources: Iterable[str], progress: Progress) -> list[int]:
    """Pre-annotate just these provisions, and return their tasks' ids."""
    paths: dict[str, list[str]] = defaultdict(list)
    for law_id, path in map(addresses.split, sources):
        paths[law_id].append(path)
    _run(sorted(paths.items()), progress)
    return [
        task_id
        for law_id in sorted(paths)
        for task_id, source in Task.objects.listed()
        .filter(law=law_id, kind=KIND)
        .order_by("position", "start")
        .values_list("id", "source")
        if _within(paths[law_id], source)
    ]


_Job = tuple[str, list[str] | None]


def _run(jobs: list[_Job], progress: Progress) -> None:
    # Read first: a model that comes into use later may have an index without the newest laws, so it must run again.
    done, version = 0, active_model.model_version()
    if jobs and (dense := active_model.folder(active_model.DENSE)):
        from annotator.delegation.dense_store import update_index

        update_index(dense, progress)
    try:
        for results in in_parallel(partial(_propose, uuid4().hex, version), batches(jobs, 12)):
            with transaction.atomic():
                for law, paths, rows in results:
                    _store(law, paths, rows, version)
            done += len(results)
            progress("suggest", done, len(jobs))
    finally:
        _models.cache_clear()


@lru_cache(maxsize=2)
def _models(run: str, sample: bool) -> tuple[Extractor, "Suggester"]:
    """Loaded once for each run in each process, since a suggester keeps the orders that it has read."""
    from ml.delegation.suggester import Suggester

    return active_model.extractor(), Suggester(active_model.library(sample, dense=True), active_model.ranker())


def _within(paths: list[str] | None, address: str) -> bool:
    """A law or an article stands for all that is in it; a paragraph is a source itself, apart from its items."""
    own = addresses.split(address)[1]
    return paths is None or any(
        path == own or (addresses.contains(path, own) and not _is_paragraph(path)) for path in paths
    )


def _is_paragraph(path: str) -> bool:
    return path.rpartition("-")[2].startswith("p")


def _propose(run: str, version: str, jobs: list[_Job]) -> list[tuple[Law, list[str] | None, list[Row]]]:
    laws = Law.objects.in_bulk([law_id for law_id, _ in jobs])
    results = []
    for law_id, paths in jobs:
        if law := laws.get(law_id):
            document = load_document(law)
            extract, suggester = _models(run, law.sample)
            keywords = _with_peoples_spans(law, law_keywords(document, extract))
            wanted = {
                position: found for position, found in keywords.items() if _within(paths, document.address(position))
            }
            proposals = suggester.suggest(document, law_queries(document, wanted))
            results.append((law, paths, [Row.of(document, proposal, version) for proposal in proposals]))
    return results


def _with_peoples_spans(law: Law, found: dict[int, list[Keyword]]) -> Mapping[int, list[Keyword]]:
    """Where a person has drawn a span, theirs replaces the extractor's."""
    tasks = Task.objects.listed().filter(law=law, version=law.current_id or 0, kind=KIND, latest__isnull=False)
    for position, start, end, quote in tasks.values_list("position", "start", "end", "quote"):
        found[position] = with_span(found.get(position, []), Keyword(start, end, guess_kind(quote)))
    return found


def _store(law: Law, paths: list[str] | None, rows: list[Row], version: str) -> None:
    if not Law.objects.select_for_update(no_key=True).filter(id=law.id, current=law.current_id).first():
        return  # removed meanwhile
    tasks = Task.objects.filter(law=law, kind=KIND)
    decided = Exists(Decision.objects.filter(task=OuterRef("id")))
    proposed = {(row.source, row.start, row.end) for row in rows}
    ids: dict[tuple[str, int, int], int] = {}
    peoples: dict[str, list[tuple[int, int]]] = defaultdict(list)
    dropped = []
    known = (
        tasks.select_for_update()
        .annotate(decided=decided)
        .values_list("id", "state", "decided", "source", "start", "end")
    )
    for task_id, state, has_decisions, source, start, end in known:
        if state != State.RETIRED and (has_decisions or (source, start, end) in proposed):
            ids[source, start, end] = task_id
            peoples[source] += [(start, end)] * has_decisions
        elif not has_decisions and _within(paths, source):
            dropped.append(task_id)
    for batch in batches(dropped, 500):
        Task.objects.filter(id__in=batch).delete()

    had_tasks = bool(ids)
    new = [
        row
        for row in rows
        if (row.source, row.start, row.end) not in ids
        and not any(start < row.end and row.start < end for start, end in peoples[row.source])
    ]
    if new:
        fields = (
            "kind",
            "law_id",
            "version_id",
            "state",
            "status",
            "queue",
            "tier",
            "source",
            "position",
            "quote",
            "start",
            "end",
        )
        fixed = (KIND, law.id, law.current_id, State.OPEN.value, Status.CURRENT.value)
        insert_rows(
            Task, fields, [(*fixed, *placement(law, addresses.split(row.source)[1]).values(), *row[:5]) for row in new]
        )
        ids = {
            (source, start, end): task_id
            for task_id, source, start, end in tasks.live().values_list("id", "source", "start", "end")
        }
    _replace_suggestions(
        law, [(ids[key], row) for row in rows if (key := (row.source, row.start, row.end)) in ids], had_tasks
    )
    if paths is None:
        coverage = Coverage(law=law, family_revision=law.family_revision, model_version=version)
        Coverage.objects.bulk_create(
            [coverage], update_conflicts=True, unique_fields=["law"], update_fields=["family_revision", "model_version"]
        )


def _replace_suggestions(law: Law, rows: list[tuple[int, Row]], had_tasks: bool) -> None:
    if had_tasks:
        stored = Suggestion.objects.filter(task__law=law).order_by("id")
        newest = {
            (task_id, start, end): digest
            for task_id, start, end, digest in stored.values_list("task", "start", "end", "digest")
        }
        rows = [(task_id, row) for task_id, row in rows if newest.get((task_id, row.start, row.end)) != row.digest]
        # A superseded suggestion stays only if a decision names it, or someone may be looking at it.
        for batch in batches([task_id for task_id, _ in rows], 500):
            Suggestion.objects.filter(task__in=batch, task__leased_to=None, decisions=None).only("id").delete()
    store_suggestions(rows)
