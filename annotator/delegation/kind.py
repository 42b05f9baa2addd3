"""Plugs delegation into the annotation core."""

from annotator import spreadsheets
from annotator.delegation import answers, gold_export, gold_import, preannotation, screen
from annotator.kinds import Kind, Layout
from legaldb.bulk import Progress


def _training_due() -> bool:
    from annotator.delegation.dense_training import is_due  # only the worker needs its libraries

    return is_due()


def _train(progress: Progress) -> None:
    from annotator.delegation.dense_training import build

    build(progress)


KIND = Kind(
    template="delegation/screen.html",
    suggest=preannotation.suggest,
    training_due=_training_due,
    train=_train,
    screen=screen.context,
    clean_answer=answers.clean_answer,
    describe=answers.describe,
    gold_changed=answers.gold_changed,
    follow_amendments=answers.follow_amendments,
    import_gold=gold_import.import_gold,
    layouts={
        "jsonl": Layout("application/jsonl; charset=utf-8", gold_export.json_lines),
        "csv": Layout(
            spreadsheets.CSV, lambda tasks: spreadsheets.write_csv(gold_export.COLUMNS, gold_export.table_rows(tasks))
        ),
        "xlsx": Layout(
            spreadsheets.XLSX, lambda tasks: spreadsheets.write_xlsx(gold_export.COLUMNS, gold_export.table_rows(tasks))
        ),
    },
)
