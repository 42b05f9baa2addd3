"""Trainable encoders. All give unit vectors, so one trainer and one index serve them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from ml.bigrams import Floats
from ml.delegation.dense import ngrams
from ml.delegation.dense.layouts import MENTION_END, MENTION_START, TEXT_START, Mention, Passage
from ml.pretrained import adamw, device, load_pretrained, mixed_precision

T = TypeVar("T")


class Encoder(nn.Module, ABC):
    batch_size: int  # pairs in a training step
    hard_negatives: int  # for each pair, of the ten that are mined
    inference_batch: int

    @abstractmethod
    def mentions(self, mentions: Sequence[Mention]) -> Tensor: ...

    @abstractmethod
    def passages(self, passages: Sequence[Passage]) -> Tensor: ...

    @abstractmethod
    def optimiser(self) -> torch.optim.Optimizer: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def encode_mentions(self, mentions: Sequence[Mention]) -> Floats:
        return self._encode(self.mentions, mentions)

    def encode_passages(self, passages: Sequence[Passage]) -> Floats:
        return self._encode(self.passages, passages)

    @torch.inference_mode()
    def _encode(self, embed: Callable[[Sequence[T]], Tensor], items: Sequence[T]) -> Floats:
        self.eval()
        step = self.inference_batch
        return np.vstack([embed(items[start : start + step]).cpu().numpy() for start in range(0, len(items), step)])


class NgramEncoder(Encoder):
    """Its random start is already a projection of TF-IDF; training adds which words answer which."""

    batch_size, hard_negatives, inference_batch = 512, 2, 8192

    def __init__(self, idf: Floats, dimensions: int = 192) -> None:
        super().__init__()
        self.idf = idf
        self.table = nn.Parameter(torch.randn(ngrams.ROWS, dimensions))

    def mentions(self, mentions: Sequence[Mention]) -> Tensor:
        return self._embed(ngrams.mention_features(mentions, self.idf))

    def passages(self, passages: Sequence[Passage]) -> Tensor:
        return self._embed(ngrams.passage_features(passages, self.idf))

    def _embed(self, features: sparse.csr_array) -> Tensor:
        table, columns = self.table.data, features.indices.astype(np.int64)
        if torch.is_grad_enabled():  # a gradient for each row used, rather than for each use
            used, columns = np.unique(columns, return_inverse=True)
            table = functional.embedding(torch.from_numpy(used), self.table, sparse=True)
        offsets, weights = torch.from_numpy(features.indptr[:-1].astype(np.int64)), torch.from_numpy(features.data)
        return functional.normalize(
            functional.embedding_bag(torch.from_numpy(columns), table, offsets, mode="sum", per_sample_weights=weights)
        )

    def optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.SparseAdam([self.table], lr=0.05)

    def save(self, folder: Path) -> None:
        np.save(folder / "table.npy", self.table.detach().numpy())
        np.save(folder / "idf.npy", self.idf)


class TransformerEncoder(Encoder):
    """`shared`: one model, mean pooling, E5's prefixes. `dual`: a model for each side, and the first token's vector."""

    batch_size, hard_negatives, inference_batch = 16, 2, 64

    def __init__(self, source: str, architecture: str) -> None:
        """`source` is a hub name, a model's folder, or a folder that `save` wrote."""
        super().__init__()
        self.dual = architecture == "dual"
        self.sides = ("mentions", "passages") if self.dual else ("shared",)
        saved = all(Path(source, side).is_dir() for side in self.sides)
        markers = {MENTION_START: "【", MENTION_END: "】", TEXT_START: "："}
        loaded = [load_pretrained(str(Path(source, side)) if saved else source, markers) for side in self.sides]
        self.tokenizer = loaded[0][0]
        self.towers = [model for _, model in loaded]
        self.registered = nn.ModuleList(self.towers)

    def mentions(self, mentions: Sequence[Mention]) -> Tensor:
        return self._embed(0, [("" if self.dual else "query: ") + mention.render() for mention in mentions])

    def passages(self, passages: Sequence[Passage]) -> Tensor:
        return self._embed(
            -1, [passage.render(TEXT_START) if self.dual else "passage: " + passage.render() for passage in passages]
        )

    def _embed(self, side: int, texts: list[str]) -> Tensor:
        tokens = self.tokenizer(
            texts, padding=True, pad_to_multiple_of=16, truncation=True, max_length=128, return_tensors="pt"
        ).to(device())
        with mixed_precision():
            states = self.towers[side](**tokens).last_hidden_state.float()
        # The mean has the direction of the sum.
        return functional.normalize(
            states[:, 0] if self.dual else (states * tokens["attention_mask"][..., None]).sum(1)
        )

    def optimiser(self) -> torch.optim.Optimizer:
        return adamw(self, 3e-5)

    def save(self, folder: Path) -> None:
        for side, tower in zip(self.sides, self.towers, strict=True):
            tower.save_pretrained(folder / side)
            self.tokenizer.save_pretrained(folder / side)
