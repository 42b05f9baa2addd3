import statistics
from argparse import ArgumentParser
from math import isnan
from pathlib import Path
from typing import Any

import orjson

from annotator.delegation import active_model
from annotator.delegation.management.base import LabelsCommand
from annotator.management.base import output_path, write_file


class Command(LabelsCommand):
    help = "Score keywords and targets in five folds split by source law, training a ranker for each fold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--also-train", nargs="+", type=Path, default=[], metavar="LABELS", help="trained on, but not scored"
        )
        parser.add_argument("--without", choices=["citations", "dense"], help="leave out one kind of evidence")
        parser.add_argument("--out", type=output_path, metavar="FILE", help="also write the figures as JSON")

    def handle(
        self, labels: list[Path], also_train: list[Path], without: str | None, out: Path | None, **options: Any
    ) -> None:
        from ml.delegation.evaluation import FOLDS, cross_validate, pooled

        scored, extra = self.labels(labels), self.labels(also_train) if also_train else []
        library, extract = active_model.library(sample=False, dense=without != "dense"), active_model.extractor()
        library.citations = without != "citations"
        addresses = {label.address for label in scored}
        self._warn_if_seen(active_model.KEYWORDS, "keyword model", addresses)
        if library.dense:
            self._warn_if_seen(active_model.DENSE, "dense encoder", addresses)
        with self.progress() as progress:
            examples = [self.examples(each, library, progress) for each in (scored, extra)]
            folds = cross_validate(
                scored, examples[0], examples[1], library.idf, lambda done: progress("folds", done, FOLDS)
            )
        each_fold = [fold.figures(extract) for fold in folds]
        table = {}
        for name, figure in pooled(folds).figures(extract).items():
            values = [figures[name] for figures in each_fold if not isnan(figures[name])] or [float("nan")]
            deviation = statistics.stdev(values) if len(values) > 1 else float("nan")
            table[name] = {"pooled": figure, "mean": statistics.fmean(values), "deviation": deviation}
        self.stdout.write(f"{len(scored):,} provisions, {len(examples[0]):,} ranked keywords")
        self.stdout.write(f"Dense search is {'on' if library.dense else 'off'}.")
        self.stdout.write(f"{'':24}{'pooled':>8}{'mean':>8}{'±':>6}")
        for name, row in table.items():
            self.stdout.write(f"{name:24}{row['pooled']:8.1f}{row['mean']:8.1f}{row['deviation']:6.1f}")
        if out:
            write_file(out, [orjson.dumps(table, option=orjson.OPT_INDENT_2)])

    def _warn_if_seen(self, stage: str, name: str, addresses: set[str]) -> None:
        """Only the ranker is trained afresh for each fold."""
        if seen := addresses.intersection(active_model.record(stage).get("trained_on", "").split()):
            self.stderr.write(
                f"The {name} was trained on the gold of {len(seen):,} of these provisions, which flatters the figures.",
                style_func=str,
            )
