"""What the commands that train and score models share."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

from annotator.errors import RefusedError
from annotator.management.base import IninCommand
from legaldb.bulk import Progress

if TYPE_CHECKING:
    from ml.delegation.family import Library
    from ml.delegation.labels import LabelledProvision
    from ml.delegation.training import Example


class ModelCommand(IninCommand):
    def labels(self, paths: list[Path]) -> list["LabelledProvision"]:
        """From these files or, with none, the site's own gold."""
        from annotator.delegation.labels import file_labels, site_labels

        labels, unfit = file_labels(paths) if paths else (site_labels(), 0)
        if unfit:
            self.stderr.write(
                f"{unfit:,} lines of labels do not fit the imported laws, and are left out.", style_func=str
            )
        if not labels:
            raise RefusedError("There is no gold on the imported laws. The sample's never counts.")
        return labels

    def examples(self, labels: list["LabelledProvision"], library: "Library", progress: Progress) -> list["Example"]:
        from ml.delegation.evaluation import make_examples

        return make_examples(labels, library, lambda done: progress("evidence", done, len(labels)))


class LabelsCommand(ModelCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "labels", nargs="*", type=Path, metavar="LABELS", help="JSONL files of gold; default: this site's own"
        )
