"""What an encoder reads of a keyword and of a provision."""

from collections.abc import Iterator
from typing import NamedTuple

from legaldb.addresses import part_of
from legaldb.values import Document, Level
from ml.delegation.orders import Outline
from ml.delegation.query import Query

MENTION_START, MENTION_END, TEXT_START = "[Ms]", "[Me]", "[ENT]"
# In characters. They keep the mention inside a transformer's 128 tokens.
_TITLE, _CONTEXT, _TEXT = 40, 70, 220


class Mention(NamedTuple):
    header: str
    left: str
    keyword: str
    right: str

    def render(self) -> str:
        return f"{self.header} {self.left}{MENTION_START}{self.keyword}{MENTION_END}{self.right}"


class Passage(NamedTuple):
    header: str
    text: str

    def render(self, separator: str = " ") -> str:
        return self.header + separator + self.text


def _header(document: Document, position: int) -> str:
    provision = document.provisions[position]
    return f"[{document.title[-_TITLE:]}{provision.heading[:_TITLE]}{provision.label[-_TITLE:]}]"


def mention(query: Query) -> Mention:
    start, end, _ = query.keyword
    text = query.text
    return Mention(
        _header(query.source, query.position),
        text[max(0, start - _CONTEXT) : start],
        query.words,
        text[end : end + _CONTEXT],
    )


def passage(document: Document, position: int, hidden: tuple[int, int, int] | None = None) -> Passage:
    """`hidden` is a (position, start, end) to leave out: the citation that a training pair was found by."""
    provision = document.provisions[position]
    if provision.level == Level.LAW:
        return Passage(f"[法令全体 {document.title[-2 * _TITLE :]}]", provision.text.partition("\n")[2][:_TEXT])
    text = ""
    for at in range(position, position + provision.size + 1):
        own = document.provisions[at].text
        text += own[: hidden[1]] + own[hidden[2] :] if hidden and hidden[0] == at else own
        if len(text) >= _TEXT:
            break
    return Passage(_header(document, position), text[:_TEXT])


def passage_positions(outline: Outline) -> Iterator[tuple[int, int]]:
    """What is indexed, with its depth: the law (0), its articles (1), and paragraphs where there are several (2)."""
    yield 0, 0
    for article, position in enumerate(outline.positions):
        yield position, 1
        paragraphs = outline.paragraphs(article)
        if len(paragraphs) > 1 and part_of(outline.document.provisions[position].path) < 2:
            yield from ((paragraph, 2) for paragraph in paragraphs)
