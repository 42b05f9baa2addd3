"""Suggestions as JSON lines, one keyword a line."""

from collections.abc import Iterator
from typing import Any

import orjson

from annotator.models import Suggestion, Task
from legaldb.bulk import batches
from legaldb.store import find_passages


def suggestion_lines(task_ids: list[int]) -> Iterator[bytes]:
    for batch in batches(task_ids, 800):
        found = Task.objects.prefetch_related("suggestions").in_bulk(batch)
        passages = find_passages(task.source for task in found.values())
        for task in (found[task_id] for task_id in batch if task_id in found):
            if suggestion := task.suggestion():
                yield orjson.dumps(
                    _line(task, suggestion, passages[task.source].provision.text), option=orjson.OPT_APPEND_NEWLINE
                )


def _line(task: Task, suggestion: Suggestion, text: str) -> dict[str, Any]:
    return {
        "source": task.source,
        "text": text,
        "start": task.start,
        "keyword": task.quote,
        "kind": suggestion.answer["kind"],
        "verdict": suggestion.answer["verdict"],
        "selected": suggestion.answer["targets"],
        "confidence": suggestion.confidence,
        "candidates": suggestion.candidates,
        "model": suggestion.model_version,
    }
