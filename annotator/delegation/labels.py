"""Labels for training and evaluation: from files in the export's layout, or the site's own gold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from annotator.delegation.gold_export import records
from annotator.delegation.preannotation import KIND
from annotator.errors import RefusedError
from annotator.gold import gold_tasks
from annotator.json_lines import read_json_lines
from legaldb.models import Law
from legaldb.store import load_document
from ml.delegation.labels import LabelledProvision, by_law, read_label


def site_labels() -> list[LabelledProvision]:
    """Never the sample's."""
    return list(_read(records(gold_tasks(KIND))))


def file_labels(paths: Sequence[Path]) -> tuple[list[LabelledProvision], int]:
    """The labels that fit the imported laws, and how many lines do not."""
    lines = []
    for path in paths:
        for number, line in read_json_lines(path.read_bytes()):
            if not (
                isinstance(line, dict)
                and isinstance(line.get("source"), str)
                and isinstance(line.get("keywords"), list)
            ):
                raise RefusedError(f"{path}: line {number} is not a line of gold, with a source and its keywords.")
            lines.append(line)
    try:
        labels = list(_read(lines))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise RefusedError(f"A keyword in the labels is malformed ({error!r}); import_gold names the line.") from None
    return labels, len(lines) - len(labels)


def _read(lines: Iterable[Mapping[str, Any]]) -> Iterator[LabelledProvision]:
    for law_id, own in by_law(lines).items():
        if law := Law.objects.in_use().filter(id=law_id, sample=False).first():
            document = load_document(law)
            yield from filter(None, (read_label(document, line) for line in own))
