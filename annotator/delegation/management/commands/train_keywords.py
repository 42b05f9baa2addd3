from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator import jobs
from annotator.delegation.management.base import LabelsCommand


class Command(LabelsCommand):
    help = "Train the BIO and span keyword models, and use whichever extractor scores best on held-out gold."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--model", default="FacebookAI/xlm-roberta-base", help="a hub name or a folder")
        parser.add_argument("--method", choices=["bio", "span"], help="default: both")
        parser.add_argument("--silver", type=int, default=10_000, metavar="N", help="passages labelled by the patterns")
        parser.add_argument("--epochs", type=int, default=1)

    def handle(
        self, labels: list[Path], model: str, method: str | None, silver: int, epochs: int, **options: Any
    ) -> None:
        from annotator.delegation.keyword_training import hold_contest

        with jobs.training_lock(), self.progress() as progress:
            contest = hold_contest(
                self.labels(labels),
                model,
                [method] if method else ["bio", "span"],
                max(0, silver),
                max(1, epochs),
                progress,
            )
        self.stdout.write(f"On {contest.held_out:,} held-out keywords:\n{'':10}{'P':>7}{'R':>7}{'F1':>7}")
        for name, figures in contest.figures.items():
            self.stdout.write(f"{name:10}" + "".join(f"{figure:7.1f}" for figure in figures.values()))
        self.stdout.write(f"Best, and now in use: {contest.winner}")
        jobs.request_refresh()
