"""Transformers that find keywords, by BIO labelling or by classifying spans.

A subword often straddles a keyword's edge (定める for …の定め), so each sentence is first cut wherever a known
keyword begins or ends, and the pieces are tokenised apart.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from ahocorasick_rs import AhoCorasick, MatchKind
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn import functional

from legaldb.law_numbers import instrument_class
from ml.delegation.keywords import Keyword, KeywordKind
from ml.pretrained import adamw, device, load_pretrained, mixed_precision, warm_up_then_decay

KINDS = list(KeywordKind)
# Every keyword has one of these in it, so only the text around them is read.
_CUE = re.compile("[政勅省府庁房命]令|規則|条例|告示|[がの](?:別に)?(?:定め|指定|公示)|[てにり]定め")
_BEFORE, _AFTER, _LONGEST_WINDOW = 44, 24, 200  # characters
_LONGEST_SPAN = 16  # tokens
_BATCH = 32
# Whether 政令 delegates depends on who says it.
_SPEAKERS = {"act": "法", "cabinet": "令", "ministerial": "則"}


class Window(NamedTuple):
    """A stretch of a provision, with the keywords in it where they are known."""

    text: str
    offset: int
    speaker: str
    keywords: list[Keyword]


def windows(text: str, law_id: str, keywords: Sequence[Keyword] = ()) -> Iterator[Window]:
    """Stretches that cover every cue. They may overlap, so a keyword at the edge of one is whole in another."""
    spans: list[list[int]] = []
    for at, to in sorted([match.span() for match in _CUE.finditer(text)] + [keyword[:2] for keyword in keywords]):
        start, end = max(0, at - _BEFORE), min(len(text), to + _AFTER)
        if spans and start < spans[-1][1] and end - spans[-1][0] <= _LONGEST_WINDOW:
            spans[-1][1] = max(end, spans[-1][1])
        else:
            spans.append([start, end])
    for start, end in spans:
        inside = [
            Keyword(k.start - start, k.end - start, k.kind) for k in keywords if start <= k.start and k.end <= end
        ]
        yield Window(text[start:end], start, _SPEAKERS[instrument_class(law_id)], inside)


class KeywordModel(nn.Module, ABC):
    name: str

    def __init__(self, source: str, dictionary: Iterable[str]) -> None:
        super().__init__()
        self.dictionary = sorted(set(dictionary))
        self._known = AhoCorasick(self.dictionary or ["\0"], matchkind=MatchKind.LeftmostLongest)
        self.tokenizer, self.encoder = load_pretrained(source)
        self.head = self.make_head(self.encoder.config.hidden_size).to(device())

    @abstractmethod
    def make_head(self, width: int) -> nn.Module: ...

    @abstractmethod
    def loss(self, states: Tensor, mask: Tensor, spans: list[list[tuple[int, int, int]]]) -> Tensor:
        """`spans` gives each window's keywords as first token, last token and kind."""

    @abstractmethod
    def decode(self, states: Tensor, mask: Tensor) -> list[list[tuple[int, int, int]]]: ...

    def segments(self, text: str) -> list[tuple[int, int]]:
        cuts = sorted(
            {0, len(text), *(at for _, start, end in self._known.find_matches_as_indexes(text) for at in (start, end))}
        )
        return list(pairwise(cuts))

    def read(self, batch: Sequence[Window]) -> tuple[Tensor, Tensor, list[list[tuple[int, int]]]]:
        """Token states, a mask of the tokens that stand for text, and each token's characters."""
        cut = [self.segments(window.text) for window in batch]
        pieces = [
            [window.speaker, *(window.text[start:end] for start, end in spans)]
            for window, spans in zip(batch, cut, strict=True)
        ]
        tokens = self.tokenizer(
            pieces,
            is_split_into_words=True,
            padding=True,
            pad_to_multiple_of=16,
            truncation=True,
            max_length=256,
            return_tensors="pt",
        )
        places = []
        for spans, encoding in zip(cut, tokens.encodings, strict=True):
            # SentencePiece opens each piece with a mark of its own that has no characters.
            found = zip(encoding.word_ids, encoding.offsets, encoding.tokens, strict=True)
            places.append(
                [
                    (spans[word - 1][0] + a, spans[word - 1][0] + b) if word and token != "▁" else (0, 0)
                    for word, (a, b), token in found
                ]
            )
        with mixed_precision():
            states = self.encoder(**tokens.to(device())).last_hidden_state.float()
        return states, torch.tensor([[end > start for start, end in row] for row in places], device=device()), places

    def fit(self, examples: Sequence[Window], epochs: int, seed: int, progress: Callable[[int, int], None]) -> None:
        random = np.random.default_rng(seed)
        by_length = sorted(examples, key=lambda window: len(window.text) + 8 * random.random())  # less padding
        groups = [by_length[start : start + _BATCH // 2] for start in range(0, len(by_length), _BATCH // 2)]
        optimiser = adamw(self, 1.5e-4)
        schedule = warm_up_then_decay(optimiser, epochs * len(groups))
        self.train()
        for step, index in enumerate(np.concatenate([random.permutation(len(groups)) for _ in range(epochs)]), 1):
            states, mask, places = self.read(groups[index])
            spans = [_token_spans(window.keywords, row) for window, row in zip(groups[index], places, strict=True)]
            optimiser.zero_grad()
            torch.autograd.backward(self.loss(states, mask, spans))
            nn.utils.clip_grad_norm_(self.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            progress(step, epochs * len(groups))

    @torch.inference_mode()
    def extract(self, texts: Sequence[str], law_id: str) -> list[list[Keyword]]:
        self.eval()
        waiting = sorted(
            ((index, w) for index, text in enumerate(texts) for w in windows(text, law_id)),
            key=lambda each: len(each[1].text),
        )
        found: list[dict[Keyword, int]] = [{} for _ in texts]
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            states, mask, places = self.read([window for _, window in batch])
            for (index, window), row, spans in zip(batch, places, self.decode(states, mask), strict=True):
                for first, last, kind in spans:
                    at, to = row[first][0], row[last][1]
                    # Too near a cut edge, an echo's 前項の is out of sight; the neighbouring window judges it.
                    cut_off = (window.offset and at < 8) or (
                        window.offset + len(window.text) < len(texts[index]) and len(window.text) - to < 6
                    )
                    if not cut_off:
                        found[index][Keyword(window.offset + at, window.offset + to, KINDS[kind])] = at - to
        return [_apart(sorted(keywords, key=keywords.__getitem__)) for keywords in found]

    def save(self, folder: Path, record: dict[str, object]) -> None:
        self.encoder.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_model(self.head, str(folder / "head.safetensors"))
        (folder / "model.json").write_text(
            json.dumps(record | {"method": self.name, "dictionary": self.dictionary}, ensure_ascii=False)
        )


def _token_spans(keywords: Sequence[Keyword], places: Sequence[tuple[int, int]]) -> list[tuple[int, int, int]]:
    spans = []
    for start, end, kind in keywords:
        if inside := [index for index, (at, to) in enumerate(places) if at < end and start < to]:
            spans.append((inside[0], inside[-1], KINDS.index(kind)))
    return spans


def _apart(best_first: Iterable[Keyword]) -> list[Keyword]:
    kept: list[Keyword] = []
    for keyword in best_first:
        if not any(map(keyword.overlaps, kept)):
            kept.append(keyword)
    return sorted(kept)


class SequenceLabeller(KeywordModel):
    """Tag 0 is outside; each kind has a tag for its first token and one for the rest."""

    name = "bio"

    def make_head(self, width: int) -> nn.Module:
        return nn.Linear(width, 1 + 2 * len(KINDS))

    def loss(self, states: Tensor, mask: Tensor, spans: list[list[tuple[int, int, int]]]) -> Tensor:
        tags = torch.zeros_like(mask, dtype=torch.long)
        for row, found in enumerate(spans):
            for first, last, kind in found:
                tags[row, first : last + 1] = 2 + 2 * kind
                tags[row, first] = 1 + 2 * kind
        return functional.cross_entropy(self.head(states)[mask], tags[mask])

    def decode(self, states: Tensor, mask: Tensor) -> list[list[tuple[int, int, int]]]:
        decoded = []
        for tags, real in zip(self.head(states).argmax(-1).tolist(), mask.tolist(), strict=True):
            spans: list[tuple[int, int, int]] = []
            inside = False
            for index in np.flatnonzero(real).tolist():
                tag = tags[index]
                if tag % 2:
                    spans.append((index, index, tag // 2))
                elif tag and inside:
                    spans[-1] = (spans[-1][0], index, spans[-1][2])
                inside = bool(tag % 2 or (tag and inside))
            decoded.append(spans)
        return decoded


class _SpanHead(nn.Module):
    def __init__(self, width: int, hidden: int = 96) -> None:
        super().__init__()
        self.first, self.last, self.out = (
            nn.Linear(width, hidden),
            nn.Linear(width, hidden),
            nn.Linear(hidden, 1 + len(KINDS)),
        )
        self.lengths = nn.Parameter(torch.zeros(_LONGEST_SPAN, hidden))
        self.out.bias.data[0] = 6  # nearly every span is nothing

    def forward(self, states: Tensor) -> Tensor:
        """Scores by window, first token, length and class."""
        return torch.as_tensor(
            self.out(functional.gelu(self.first(states)[:, :, None] + _following(self.last(states)) + self.lengths))
        )


def _following(values: Tensor) -> Tensor:
    """For each token, its own value and those of the tokens after it that a span can reach."""
    return functional.pad(values, (0, 0, 0, _LONGEST_SPAN - 1)).unfold(1, _LONGEST_SPAN, 1).transpose(-1, -2)


class SpanClassifier(KeywordModel):
    """Judges every span of up to 16 tokens by its first and last token."""

    name = "span"

    def make_head(self, width: int) -> nn.Module:
        return _SpanHead(width)

    def _possible(self, mask: Tensor) -> Tensor:
        return mask[:, :, None] & _following(mask[..., None].float())[..., 0].bool()

    def loss(self, states: Tensor, mask: Tensor, spans: list[list[tuple[int, int, int]]]) -> Tensor:
        possible = self._possible(mask)
        classes = torch.zeros_like(possible, dtype=torch.long)
        for row, found in enumerate(spans):
            for first, last, kind in found:
                if last - first < _LONGEST_SPAN:
                    classes[row, first, last - first] = 1 + kind
        return functional.cross_entropy(self.head(states)[possible], classes[possible], reduction="sum") / mask.sum()

    def decode(self, states: Tensor, mask: Tensor) -> list[list[tuple[int, int, int]]]:
        chances, classes = self.head(states).softmax(-1).max(-1)
        hits = ((classes > 0) & self._possible(mask)).nonzero().tolist()
        decoded: list[list[tuple[int, int, int]]] = [[] for _ in mask]
        for row, first, length in sorted(hits, key=lambda hit: -float(chances[tuple(hit)])):
            if all(other_last < first or first + length < other_first for other_first, other_last, _ in decoded[row]):
                decoded[row].append((first, first + length, int(classes[row, first, length]) - 1))
        return decoded


METHODS: dict[str, type[KeywordModel]] = {model.name: model for model in (SequenceLabeller, SpanClassifier)}


def load_keyword_model(folder: Path) -> KeywordModel:
    record = json.loads((folder / "model.json").read_text())
    model = METHODS[record["method"]](str(folder), record["dictionary"])
    load_model(model.head, folder / "head.safetensors", device=str(device()))
    return model
