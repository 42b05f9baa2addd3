"""Contrastive training from coarse targets to fine: at each granularity, in-batch and then hard negatives."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch.nn import functional

from legaldb.addresses import part_of
from legaldb.values import Document
from ml.delegation.dense.encoders import Encoder
from ml.delegation.dense.index import Ids, VectorIndex
from ml.delegation.dense.layouts import Passage, passage, passage_positions
from ml.delegation.dense.pairs import Pair
from ml.delegation.orders import Outline
from ml.pretrained import warm_up_then_decay

GRANULARITIES = (0, 1, 2)  # law, article, paragraph
_TEMPERATURE = 0.05
_HIDDEN_SHARE = 0.5  # or the encoder learns only the rule that found the pairs
_MINED = 10
_BATCH = 50_000


@dataclass
class Database:
    """The provisions that a keyword is told apart from."""

    passages: list[Passage] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    places: list[tuple[str, int]] = field(default_factory=list)

    @classmethod
    def of(cls, documents: Iterable[Document], pairs: Sequence[Pair]) -> "Database":
        """Amending laws' 附則 are mostly commencement dates, so they are here only where a pair points to them."""
        wanted = {(pair.law_id, position) for pair in pairs for position in pair.positions}
        database = cls()
        for document in documents:
            for position, depth in passage_positions(Outline(document)):
                if part_of(document.provisions[position].path) < 2 or (document.law_id, position) in wanted:
                    database.passages.append(passage(document, position))
                    database.depths.append(depth)
                    database.places.append((document.law_id, position))
        return database

    def index(self, encoder: Encoder, granularity: int) -> VectorIndex:
        rows = np.flatnonzero(np.array(self.depths) <= granularity)
        rows = np.random.default_rng(0).permutation(rows)  # so that the first batch is a fair sample
        index = None
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            vectors = encoder.encode_passages([self.passages[row] for row in batch])
            index = index or VectorIndex.shaped_by(vectors, len(rows))
            index.add(batch, vectors)
        assert index is not None
        return index


def train(
    encoder: Encoder,
    pairs: Sequence[Pair],
    database: Database,
    granularities: Sequence[int] = GRANULARITIES,
    epochs: int = 1,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    rows = {place: row for row, place in enumerate(database.places)}
    pairs = [pair for pair in pairs if (pair.law_id, pair.positions[1]) in rows]
    # A paragraph that is not in the database, as in an amending law's 附則, stands as its article.
    targets = np.array(
        [[rows.get((p.law_id, at), rows[p.law_id, p.positions[1]]) for at in p.positions] for p in pairs]
    )
    steps = epochs * -(-len(pairs) // encoder.batch_size)
    done, total = 0, 2 * steps * len(granularities)
    optimiser = encoder.optimiser()
    schedule = warm_up_then_decay(optimiser, total)
    for granularity in granularities:
        for hard in (False, True):
            negatives = hard_negatives(encoder, pairs, targets[:, granularity], database, granularity) if hard else None
            encoder.train()
            for _ in range(epochs):
                for batch in np.array_split(random.permutation(len(pairs)), steps // epochs):
                    right = targets[batch, granularity]
                    shown = [
                        _shown(pairs[index], database.passages[row], granularity, random)
                        for index, row in zip(batch, right, strict=True)
                    ]
                    wrong = np.zeros(0, np.int64)
                    if negatives is not None:
                        wrong = np.unique(random.permuted(negatives[batch], axis=1)[:, : encoder.hard_negatives])
                        wrong = wrong[wrong >= 0]
                    passages = encoder.passages(shown + [database.passages[row] for row in wrong])
                    loss = _loss(encoder.mentions([pairs[index].mention for index in batch]) @ passages.T, right, wrong)
                    optimiser.zero_grad()
                    torch.autograd.backward(loss)
                    optimiser.step()
                    schedule.step()
                    done += 1
                    progress(done, total)


def _shown(pair: Pair, whole: Passage, granularity: int, random: np.random.Generator) -> Passage:
    return pair.uncited[granularity] if pair.uncited and random.random() < _HIDDEN_SHARE else whole


def _loss(cosines: torch.Tensor, right: Ids, wrong: Ids) -> torch.Tensor:
    # Another pair's target, or a mined negative, may be this pair's own target again.
    repeated = right[:, None] == np.concatenate([right, wrong])
    np.fill_diagonal(repeated, False)
    scores = (cosines / _TEMPERATURE).masked_fill(torch.from_numpy(repeated).to(cosines.device), -torch.inf)
    return functional.cross_entropy(scores, torch.arange(len(right), device=cosines.device))


def hard_negatives(encoder: Encoder, pairs: Sequence[Pair], right: Ids, database: Database, granularity: int) -> Ids:
    """For each pair, the ten nearest wrong provisions outside its source's own law; -1 where there are fewer."""
    _, found = database.index(encoder, granularity).search(
        encoder.encode_mentions([pair.mention for pair in pairs]), 2 * _MINED
    )
    negatives = np.full((len(pairs), _MINED), -1)
    for index, (pair, rows) in enumerate(zip(pairs, found.tolist(), strict=True)):
        kept = [
            row for row in rows if row not in (-1, right[index]) and not pair.source.startswith(database.places[row][0])
        ][:_MINED]
        negatives[index, : len(kept)] = kept
    return negatives
