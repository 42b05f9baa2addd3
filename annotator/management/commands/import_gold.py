from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.kinds import kinds
from annotator.management.base import IninCommand, read_bounded


class Command(IninCommand):
    help = "Read confirmed annotations from a JSONL file. Import their laws first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=list(kinds()))
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--overwrite", action="store_true", help="replace different decisions that were made here")

    def handle(self, kind: str, file: Path, overwrite: bool, **options: Any) -> None:
        report = kinds()[kind].import_gold(read_bounded(file), None, overwrite)
        self.stdout.write(
            f"{report.imported:,} imported, {report.unchanged:,} unchanged, {len(report.problems):,} did not fit."
        )
        self.report_problems(report.problems, "did not fit")
