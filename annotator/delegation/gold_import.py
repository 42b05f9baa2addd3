"""Reads gold in the layout that it is exported in. A line that does not fit is listed; the rest go in."""

import re
import time
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotator.amendments import follow_amendments
from annotator.decisions import overlapping, record
from annotator.delegation.answers import clean_answer
from annotator.delegation.keywords import MAX_KEYWORD, new_task, source_passage
from annotator.delegation.models import Coverage
from annotator.delegation.preannotation import KIND
from annotator.errors import RefusedError, first_error
from annotator.json_lines import read_json_lines
from annotator.kinds import Answer, GoldReport
from annotator.models import Action, Origin, Queue, State, Status, Task
from legaldb.bulk import batches
from legaldb.models import Law
from legaldb.store import Passage
from legaldb.values import Problem
from ml.delegation.verdicts import Verdict

_ANSWER_FIELDS = ("kind", "targets", "outside", "evidence")
_MARKS = ("optional", "unsure")  # they only guide a scorer, and are carried through
_GIVE_WAY = 0.11  # seconds; an annotator's save that waits for SQLite's one write lock tries only ten times a second
_WITHOUT_TARGETS = {"ordinance": Verdict.LOCAL, "notice": Verdict.OUTSIDE}


class GoldKeyword(serializers.Serializer[Any]):
    keyword = serializers.CharField(max_length=MAX_KEYWORD, trim_whitespace=False)
    nth = serializers.IntegerField(min_value=0, required=False)
    start = serializers.IntegerField(min_value=0, required=False)
    status = serializers.CharField(default=Status.CURRENT.value)
    annotator = serializers.CharField(max_length=150, allow_blank=True, default="")
    decided_at = serializers.DateTimeField(required=False)


class GoldLine(serializers.Serializer[Any]):
    source = serializers.CharField(max_length=200)  # type: ignore[assignment]
    text = serializers.CharField(required=False, allow_blank=True, trim_whitespace=False)
    keywords = serializers.ListField(child=serializers.DictField(), max_length=1000)
    rejected = serializers.ListField(child=serializers.DictField(), max_length=1000, default=list)


_LINE, _KEYWORD = GoldLine(), GoldKeyword()


def import_gold(content: bytes, user: User | None, overwrite: bool) -> GoldReport:
    """A different decision that someone made here is replaced only with `overwrite`, and even then stays in the log."""
    report = GoldReport()
    follow_amendments()
    for count, batch in enumerate(batches(read_json_lines(content), 200)):
        if count and connection.vendor == "sqlite":
            time.sleep(_GIVE_WAY)
        with transaction.atomic():
            for number, line in batch:
                try:
                    _import_line(line, user, overwrite, report, number)
                except RefusedError as error:
                    _refuse(report, number, error)
    return report


def _refuse(report: GoldReport, number: int, error: RefusedError) -> None:
    report.problems.append(Problem(_("line %(line)s") % {"line": number}, "%(reason)s", {"reason": str(error)}))


def _valid(form: serializers.Serializer[Any], data: object) -> dict[str, Any]:
    if isinstance(data, RefusedError):
        raise data
    try:
        return dict(form.run_validation(data))
    except serializers.ValidationError as error:
        raise RefusedError(first_error(error.detail)) from None
    except OverflowError as error:  # the date field lets the year 1, which some programs write for "never", through
        raise RefusedError(f"decided_at: {error}") from None


def _import_line(raw: object, user: User | None, overwrite: bool, report: GoldReport, number: int) -> None:
    line = _valid(_LINE, raw)
    passage = source_passage(line["source"])
    if line.get("text", passage.provision.text) != passage.provision.text:
        raise RefusedError(
            _("The text of %(address)s differs from the version imported here.") % {"address": passage.address}
        )
    law = Law.objects.select_for_update(no_key=True).get(id=passage.law_id)
    keywords = line["keywords"] + [keyword | {"verdict": Verdict.NOT_KEYWORD.value} for keyword in line["rejected"]]
    for keyword in keywords or [None]:
        try:
            with transaction.atomic():
                changed = _import_keyword(law, passage, keyword, user, overwrite)
        except RefusedError as error:
            _refuse(report, number, error)
        else:
            report.imported += changed and keyword is not None
            report.unchanged += not changed and keyword is not None


def _import_keyword(law: Law, passage: Passage, raw: dict[str, Any] | None, user: User | None, overwrite: bool) -> bool:
    """No keyword at all says that the provision has none, which is kept on an empty span."""
    given = _valid(_KEYWORD, raw) if raw is not None else {"annotator": ""}
    start, end = _span(passage, given) if raw is not None else (0, 0)
    spans = (
        overlapping(KIND, passage.address, start, end)
        if end
        else Task.objects.live().filter(kind=KIND, source=passage.address, end=0)
    )
    others = list(spans.select_for_update(of=["self"]).select_related("gold"))
    task = next((other for other in others if (other.start, other.end) == (start, end)), None)
    if not task:
        if any(other.decisions.exists() for other in others):
            raise RefusedError(_("These words are part of another keyword."))
        spans.delete()
        task = new_task(law, passage, start, end, **({} if end else {"queue": Queue.UNLISTED.value}))
        Coverage.objects.filter(law=law).delete()  # so that it gets candidates, should anyone reopen it
    answer = clean_answer(task, _answer(raw) if raw is not None else {"verdict": Verdict.NOT_KEYWORD.value})
    if marks := {name: True for name in _MARKS if raw and raw.get(name)}:
        answer["marks"] = marks
    # A file that repeats an answer says nothing of a target amended since, so that doubt stays.
    stored = task.gold.answer if task.gold else None
    if stored and _same(stored, answer) and (task.status == Status.CURRENT or not overwrite):
        return False
    if not overwrite and (task.state == State.FLAGGED or (task.gold and task.gold.origin != Origin.IMPORT)):
        raise RefusedError(_("「%(quote)s」 has a different decision here, which was kept.") % {"quote": task.quote})
    when = {"decided_at": given["decided_at"]} if "decided_at" in given else {}
    record(
        task,
        Action.ANSWER,
        {"state": State.DONE},
        answer=answer,
        user=user,
        author=given["annotator"],
        origin=Origin.IMPORT,
        **when,
    )
    return True


def _span(passage: Passage, given: dict[str, Any]) -> tuple[int, int]:
    text, quote = passage.provision.text, given["keyword"]
    if given["status"] != Status.CURRENT:
        raise RefusedError(
            _("「%(quote)s」 is marked %(status)s, so it is not gold now.")
            % {"quote": quote, "status": given["status"]}
        )
    starts = [match.start() for match in re.finditer(re.escape(quote), text)]
    if "start" not in given and "nth" not in given and len(starts) > 1:
        raise RefusedError(_("「%(quote)s」 occurs more than once; give nth or start.") % {"quote": quote})
    nth = given.get("nth", 0)
    start = given.get("start", starts[nth] if nth < len(starts) else len(text))
    if not text.startswith(quote, start) or text[:start].count(quote) != given.get("nth", text[:start].count(quote)):
        raise RefusedError(_("The words 「%(quote)s」 are not at that place in the provision.") % {"quote": quote})
    return start, start + len(quote)


def _answer(raw: dict[str, Any]) -> Answer:
    implied = Verdict.TARGETS if raw.get("targets") else _WITHOUT_TARGETS.get(str(raw.get("kind")), Verdict.UNSPECIFIED)
    answer = {name: raw[name] for name in _ANSWER_FIELDS if raw.get(name) is not None}
    if isinstance(spans := answer.get("evidence"), list):
        answer["evidence"] = [span for span in spans if not (isinstance(span, dict) and span.get("outdated"))]
    return answer | {"verdict": raw.get("verdict", implied.value)}


def _same(stored: Answer, imported: Answer) -> bool:
    """What the file leaves unsaid does not count as a difference."""
    no_reason = imported["verdict"] == Verdict.UNSPECIFIED and stored["verdict"] in (
        Verdict.UNEXERCISED,
        Verdict.NOT_IMPORTED,
    )
    return (
        (no_reason or stored["verdict"] == imported["verdict"])
        and (stored["kind"], set(stored["targets"])) == (imported["kind"], set(imported["targets"]))
        and all(item in stored[name] for name in ("outside", "evidence") for item in imported[name])
    )
