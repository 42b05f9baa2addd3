"""Dense retrieval on its own, with and without granularity-aware training.

    python -m benchmarks.dense_alone LABELS [--encoder NAME] [--architecture dual] [--passages N] [--pairs N]

It runs on the site in ININ_DATA_DIR and changes nothing there. The labelled provisions are never trained on.
"""

import argparse
import os
import random
import time
from pathlib import Path

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--encoder", nargs="+", default=["ngrams"])
    parser.add_argument("--architecture", default="shared", choices=["shared", "dual"])
    parser.add_argument(
        "--training", nargs="+", default=["none", "flat", "stepwise"], choices=["none", "flat", "stepwise"]
    )
    parser.add_argument(
        "--passages", type=int, help="search a subset of orders with about this many passages, for a slow encoder"
    )
    parser.add_argument("--pairs", type=int, help="train on at most this many pairs")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    run(options)


def run(options: argparse.Namespace) -> None:
    from annotator.delegation.dense_store import target_laws
    from annotator.delegation.dense_training import mined_pairs, new_encoder
    from annotator.delegation.labels import file_labels
    from legaldb import addresses
    from legaldb.bulk import no_progress
    from legaldb.store import load_document
    from ml.delegation.dense import trainer
    from ml.delegation.dense.layouts import mention
    from ml.delegation.metrics import Outcome, ranking_figures

    labels, _ = file_labels([options.labels])
    asked = [(query, labelled.targets) for label in labels for query, labelled in label.queries() if labelled.targets]
    held_out = {label.address for label in labels}
    pairs = [pair for pair in mined_pairs(no_progress) if pair.source not in held_out]
    documents = {law.id: load_document(law) for law in target_laws()}
    if options.passages:
        wanted = sorted({addresses.split(target)[0] for _, targets in asked for target in targets} & documents.keys())
        subset, size = {}, 0
        for law_id in random.Random(0).sample(wanted, len(wanted)):
            own = len(trainer.Database.of([documents[law_id]], []).passages)
            if own <= options.passages // 20 and size + own <= options.passages:
                subset[law_id], size = documents[law_id], size + own
        documents = subset
        asked = [
            (query, targets) for query, targets in asked if any(addresses.split(t)[0] in documents for t in targets)
        ]
        pairs = [pair for pair in pairs if pair.law_id in documents]
    pairs = random.Random(0).sample(pairs, min(len(pairs), options.pairs or len(pairs)))
    database = trainer.Database.of(documents.values(), pairs)
    paths = [documents[law_id].address(position) for law_id, position in database.places]
    print(
        f"{len(asked)} keywords, {len(documents)} orders, {len(paths)} passages, {len(pairs)} training pairs",
        flush=True,
    )
    del documents

    for name in options.encoder:
        for training in options.training:
            started = time.perf_counter()
            encoder = new_encoder(name, options.architecture)
            if training == "stepwise":
                trainer.train(encoder, pairs, database)
            elif training == "flat":  # as many steps, all at the finest granularity
                trainer.train(encoder, pairs, database, granularities=[2], epochs=3)
            _, found = database.index(encoder, 2).search(
                encoder.encode_mentions([mention(query) for query, _ in asked]), 150, probes=200
            )
            outcomes = [
                Outcome(
                    targets, [paths[row] for row in rows if row >= 0 and database.places[row][0] != query.source.law_id]
                )
                for (query, targets), rows in zip(asked, found.tolist(), strict=True)
            ]
            figures = ranking_figures(outcomes)
            shown = "  ".join(
                f"{key} {figures[key]:.1f}" for key in ("law R@1", "article R@1", "paragraph R@1", "paragraph R@10")
            )
            print(f"{name} {training}: {shown}  ({time.perf_counter() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
