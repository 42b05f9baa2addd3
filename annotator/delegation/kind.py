"""Plugs delegation into the annotation core."""

from annotator import spreadsheets
from annotator.delegation import answers, gold_export, gold_import, preannotation, screen
from annotator.kinds import Kind, Layout

KIND = Kind(
    template="delegation/screen.html",
    suggest=preannotation.suggest,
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
