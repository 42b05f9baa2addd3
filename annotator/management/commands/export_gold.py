from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.errors import RefusedError
from annotator.gold import gold_tasks
from annotator.kinds import kinds
from annotator.management.base import IninCommand, output_path, write_file
from legaldb.models import Law


class Command(IninCommand):
    help = "Write the confirmed annotations as JSONL, CSV or XLSX."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=list(kinds()))
        parser.add_argument("--out", type=output_path, metavar="FILE", help="default: standard output")
        parser.add_argument("--format", help="jsonl, csv or xlsx; default: by FILE's extension, else jsonl")
        parser.add_argument("--law", default="", metavar="ID", help="only this law's")
        parser.add_argument("--sample", action="store_true", help="the fictional sample's, in place of real law's")

    def handle(self, kind: str, out: Path | None, law: str, sample: bool, **options: Any) -> None:
        layouts = kinds()[kind].layouts
        extension = out.suffix.lower()[1:] if out else ""
        name = options["format"] or (extension if extension in layouts else "jsonl")
        if name not in layouts:
            raise RefusedError(f"The formats are {', '.join(layouts)}.")
        if law and not Law.objects.filter(id=law.upper()).exists():
            raise RefusedError(f"There is no law with the id {law}.")
        tasks = gold_tasks(kind, sample, law)
        write_file(out, layouts[name].write(tasks))
        self.stderr.write(f"{tasks.exclude(quote='').count():,} decisions exported.", style_func=str)
