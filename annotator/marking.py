"""Text with spans marked, as HTML whose text content is exactly the text."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString


class Mark(NamedTuple):
    start: int
    end: int
    tag: str
    attributes: Mapping[str, object]


def marked(text: str, marks: Iterable[Mark] = ()) -> SafeString:
    """Where marks overlap, the earlier in `marks` keeps the characters and the later flows round it."""
    pieces: list[Mark] = []
    for mark in marks:
        start, end = max(mark.start, 0), min(mark.end, len(text))
        for taken in sorted(pieces, key=lambda piece: piece.start):
            if taken.start < end and taken.end > start:
                pieces.append(mark._replace(start=start, end=taken.start))
                start = taken.end
        pieces.append(mark._replace(start=start, end=end))
        pieces = [piece for piece in pieces if piece.start < piece.end]
    html: list[str] = []
    at = 0
    for start, end, tag, attributes in sorted(pieces, key=lambda piece: piece.start):
        listed = "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items())
        html += (_escaped(text[at:start]), f"<{tag}{listed}>{_escaped(text[start:end])}</{tag}>")
        at = end
    return SafeString("".join(html) + _escaped(text[at:]))


def _escaped(text: str) -> str:
    # A browser would turn a bare carriage return into a line feed, or drop it, and so move every offset.
    return escape(text).replace("\r", "&#13;")
