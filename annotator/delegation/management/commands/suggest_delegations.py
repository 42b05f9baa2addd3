from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.amendments import follow_amendments
from annotator.delegation import preannotation
from annotator.delegation.suggestion_export import suggestion_lines
from annotator.json_lines import read_lines
from annotator.management.base import IninCommand, output_path, read_bounded, write_file
from annotator.models import Task
from legaldb.importing import catch_up
from legaldb.models import Law
from legaldb.store import find_passages


class Command(IninCommand):
    help = "Find delegation keywords and rank their targets, in every law that has changed or in the given provisions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--sources", type=Path, metavar="FILE", help="addresses of laws or provisions, one a line")
        parser.add_argument("--out", type=output_path, metavar="FILE", help="also write the suggestions as JSONL")

    def handle(self, sources: Path | None, out: Path | None, **options: Any) -> None:
        lines = list(read_lines(read_bounded(sources))) if sources else []
        tasks = Task.objects.listed().filter(kind=preannotation.KIND)
        with self.corpus_work() as progress:
            catch_up(progress)
            follow_amendments()
            found = find_passages(address for _, address in lines)
            if sources:
                ids = preannotation.suggest_sources({passage.address for passage in found.values()}, progress)
            else:
                preannotation.suggest(progress)
                # The sample stands in only while there is no real law.
                tasks = tasks.filter(law__sample=not Law.objects.real().exists())
                ids = list(tasks.order_by("law", "position", "start").values_list("id", flat=True))
            if out:
                write_file(out, suggestion_lines(ids))
        self.stderr.write(f"{len(ids):,} keywords have suggestions.", style_func=str)
        unknown = (
            f"{sources}: line {number}: no provision {address[:80]}"
            for number, address in lines
            if address not in found
        )
        self.report_problems(unknown, "addresses are not in the database")
