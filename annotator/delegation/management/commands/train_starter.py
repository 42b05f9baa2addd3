from argparse import ArgumentParser
from hashlib import blake2b
from pathlib import Path
from typing import Any

from annotator.delegation import active_model
from annotator.delegation.management.base import LabelsCommand
from annotator.errors import RefusedError
from legaldb.models import Law
from legaldb.store import load_document
from legaldb.values import Level


class Command(LabelsCommand):
    help = "Rebuild the ranker that ships with Inin, from labels on the imported corpus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--out", type=Path, default=active_model.STARTER, metavar="FOLDER", help="default: the one in use"
        )

    def handle(self, labels: list[Path], out: Path, **options: Any) -> None:
        from ml.bigrams import inverse_frequencies
        from ml.delegation.training import train, unranked_precision

        read = self.labels(labels)
        library = active_model.library(sample=False, dense=True)
        if not library.dense:
            raise RefusedError("The ranker learns to weigh dense search too, so run train_dense first.")
        documents = map(load_document, Law.objects.in_use().real())
        library.idf = inverse_frequencies(
            [p.text for p in d.provisions if p.level == Level.PARAGRAPH and p.path[0] != "s"] for d in documents
        )
        with self.progress() as progress:
            examples = self.examples(read, library, progress)
        ranker = train(examples, library.idf)
        ranker.record = {
            "name": "starter-" + blake2b(ranker.articles.save_raw(), digest_size=3).hexdigest(),
            **ranker.record,
            "unranked_precision": unranked_precision(read),
            "keywords": len(examples),
            # So that nothing that it has seen is ever used to score it.
            "trained_on": " ".join(sorted({label.address for label in read})),
        }
        ranker.save(out)
        self.stdout.write(f"{ranker.record['name']}: trained on {len(examples):,} keywords, and written to {out}")
