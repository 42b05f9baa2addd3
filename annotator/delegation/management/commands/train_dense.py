from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator import jobs
from annotator.delegation.management.base import ModelCommand


class Command(ModelCommand):
    help = "Train the encoder that ININ_ENCODER names and index every order, as the worker does after an import."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--hold-out", nargs="+", type=Path, default=[], metavar="LABELS", help="train on none of these provisions"
        )
        parser.add_argument(
            "--epochs", type=int, help="for each of the six phases; default: 1 for ngrams, 4 for a transformer"
        )

    def handle(self, hold_out: list[Path], epochs: int | None, **options: Any) -> None:
        from annotator.delegation import dense_training

        held_out = {label.address for label in self.labels(hold_out)} if hold_out else set()
        with jobs.training_lock(), self.progress() as progress:
            pairs = dense_training.build(progress, held_out, epochs and max(1, epochs))
        self.stdout.write(f"Trained on {pairs:,} pairs. The server or suggest_delegations refreshes the suggestions.")
        jobs.request_refresh()
