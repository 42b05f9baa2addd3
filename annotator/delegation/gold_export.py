"""Gold as records, one provision each, and as the JSON lines and table rows made from them."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import orjson
from django.utils import timezone

from annotator.models import State, Status, Task, TaskQuerySet
from annotator.spreadsheets import Cell
from legaldb import addresses
from legaldb.bulk import batches
from legaldb.models import Provision, provision_id
from legaldb.store import find_passages
from legaldb.values import Level
from ml.delegation.verdicts import Verdict

COLUMNS = {
    "委任元の法令": 28,
    "委任元の条項": 34,
    "委任元アドレス": 30,
    "キーワード": 16,
    "開始位置": 9,
    "種類": 10,
    "判定": 14,
    "委任先の条項": 40,
    "委任先アドレス": 30,
    "外部文書の番号": 24,
    "外部文書のURL": 24,
    "根拠": 30,
    "状態": 14,
    "判定者": 12,
    "判定日時": 20,
    "委任元の本文": 80,
}
_KINDS = {"order": "命令", "ordinance": "条例", "notice": "告示"}
_VERDICTS = {
    Verdict.TARGETS: "委任先あり",
    Verdict.UNEXERCISED: "未制定",
    Verdict.NOT_IMPORTED: "命令が未収録",
    Verdict.LOCAL: "条例等に委任",
    Verdict.OUTSIDE: "告示等に委任",
    Verdict.UNSPECIFIED: "委任先の記載なし",
    Verdict.NOT_KEYWORD: "キーワードでない",
}
_STATUSES = {
    "current": "現行",
    "source_changed": "委任元が改正済み",
    "source_gone": "委任元が消滅",
    "target_changed": "委任先が改正済み",
    "target_gone": "委任先が消滅",
}
_FIELDS = (
    "version",
    "position",
    "source",
    "start",
    "quote",
    "state",
    "status",
    "gold__answer",
    "gold__author",
    "gold__decided_at",
)


def records(tasks: TaskQuerySet) -> Iterator[dict[str, Any]]:
    """A decision about a text since amended comes with that text, so offsets always slice to the keyword."""
    rows = tasks.order_by("law", "version", "position", "start", "id").values_list(*_FIELDS, named=True)
    provisions = (
        (key, list(group))
        for key, group in groupby(rows.iterator(2000), lambda row: provision_id(row.version, row.position))
    )
    for batch in batches(provisions, 400):
        texts = Provision.objects.filter(id__in=[key for key, _ in batch]).values_list(
            "id", "text", "label", "version__title"
        )
        sources = {row[0]: row[1:] for row in texts}
        waiting = (
            Task.objects.live().filter(source__in=[group[0].source for _, group in batch]).exclude(state=State.DONE)
        )
        incomplete = set(waiting.values_list("source", flat=True))
        sole = _sole_paragraphs(
            {target for _, group in batch for row in group for target in row.gold__answer["targets"]}
        )
        _mark_outdated_evidence([row for _, group in batch for row in group])
        for key, group in batch:
            text, label, title = sources[key]
            keywords = [_keyword(row, text, sole) for row in group if row.quote]
            yield {
                "source": group[0].source,
                "law_title": title,
                "citation": title + label,
                "text": text,
                # On the line too, because a provision that has no keyword can also be amended.
                "status": group[0].status if group[0].state == State.RETIRED else Status.CURRENT.value,
                "complete": group[0].state != State.RETIRED and group[0].source not in incomplete,
                "keywords": [keyword for keyword in keywords if keyword["verdict"] != Verdict.NOT_KEYWORD],
                "rejected": [keyword for keyword in keywords if keyword["verdict"] == Verdict.NOT_KEYWORD],
            }


def _mark_outdated_evidence(rows: list[Any]) -> None:
    """Evidence can be amended while its answer stands, as in another paragraph or in a whole-law target."""
    spans = [span for row in rows for span in row.gold__answer["evidence"] if span["address"] != row.source]
    passages = find_passages(span["address"] for span in spans)
    for span in spans:
        passage = passages.get(span["address"])
        if not passage or not passage.provision.has_span(span["start"], span["end"], span["quote"]):
            span["outdated"] = True


def _sole_paragraphs(targets: set[str]) -> set[str]:
    articles = [target for target in targets if addresses.split(target)[1].rpartition("-")[2].startswith("a")]
    found = find_passages(address for article in articles for address in (article, article + "-p2"))
    return {a for a in articles if a in found and found[a].provision.level == Level.ARTICLE and a + "-p2" not in found}


def _keyword(row: Any, text: str, sole: set[str]) -> dict[str, Any]:
    answer = row.gold__answer
    return {
        "keyword": row.quote,
        "nth": text[: row.start].count(row.quote),
        "start": row.start,
        "kind": answer["kind"],
        "status": row.status,
        "verdict": answer["verdict"],
        "targets": answer["targets"],
        "citations": answer["citations"],
        "sole_paragraph": [target for target in answer["targets"] if target in sole],
        "outside": answer["outside"],
        "evidence": answer["evidence"],
        "annotator": row.gold__author,
        "decided_at": timezone.localtime(row.gold__decided_at).isoformat(timespec="seconds"),
        **answer.get("marks", {}),
    }


def json_lines(tasks: TaskQuerySet) -> Iterator[bytes]:
    for batch in batches(records(tasks), 100):
        yield b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in batch)


def table_rows(tasks: TaskQuerySet) -> Iterator[list[Cell]]:
    """A row for each target of each keyword, or one for a keyword that has none."""
    for record in records(tasks):
        for keyword in sorted(record["keywords"] + record["rejected"], key=lambda keyword: keyword["start"]):
            targets = [
                (citation, address, "", "")
                for citation, address in zip(keyword["citations"], keyword["targets"], strict=True)
            ]
            targets += [(outside["title"], "", outside["number"], outside["url"]) for outside in keyword["outside"]]
            for target in targets or [("", "", "", "")]:
                yield [
                    record["law_title"],
                    record["citation"],
                    record["source"],
                    keyword["keyword"],
                    keyword["start"],
                    _KINDS[keyword["kind"]],
                    _VERDICTS[keyword["verdict"]],
                    *target,
                    _evidence_for(record["source"], target[1], keyword["evidence"]),
                    _STATUSES[keyword["status"]],
                    keyword["annotator"],
                    keyword["decided_at"][:19].replace("T", " "),
                    record["text"],
                ]


def _evidence_for(source: str, target: str, spans: list[dict[str, Any]]) -> str:
    """The words marked in the keyword's own law and in this target, but not in its other targets."""
    own_law, (target_law, target_path) = addresses.split(source)[0], addresses.split(target)
    quotes = []
    for span in spans:
        law_id, path = addresses.split(span["address"])
        if law_id == own_law or (law_id == target_law and addresses.contains(target_path, path)):
            quotes.append(span["quote"])
    return "／".join(dict.fromkeys(quotes))
