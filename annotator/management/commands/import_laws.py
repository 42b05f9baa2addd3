from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator import jobs
from annotator.amendments import follow_amendments
from annotator.management.base import IninCommand
from legaldb.importing import import_laws


class Command(IninCommand):
    help = "Import e-Gov law XML from files, folders, and zip or tar archives."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")

    def handle(self, paths: list[Path], **options: Any) -> None:
        with self.corpus_work() as progress:
            report = import_laws(paths, progress)
            follow_amendments()
        for note in report.notes:
            self.stdout.write(str(note))
        self.stdout.write(
            f"{report.imported:,} imported, {report.unchanged:,} unchanged, {len(report.problems):,} failed."
        )
        if report.changed:
            jobs.request_refresh()
            self.stdout.write("The server pre-annotates them in the background; suggest_delegations does it now.")
        self.report_problems(report.problems, "could not be imported")
