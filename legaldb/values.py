"""Plain values that describe a law. They need neither Django nor a database."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple


class Level(StrEnum):
    LAW = "law"
    DIVISION = "division"  # 編, 章, 節, 款, 目
    ARTICLE = "article"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    SUPPLEMENT = "supplement"  # 附則
    APPENDIX = "appendix"  # 別表, 様式 and the like; also the preamble


class Provision(NamedTuple):
    """One node of a law's tree. A law is a list of these in reading order."""

    path: str  # the address after "#"; empty for the law itself
    level: str
    number: str  # as printed: 第四条, ２, 三
    label: str  # as cited: 第四条第二項第三号
    heading: str
    text: str  # its own text, without its children's
    size: int  # how many of the following provisions lie inside it

    def has_span(self, start: int, end: int, quote: str) -> bool:
        """Whether these offsets into its text still slice to exactly these words."""
        return start >= 0 and end - start == len(quote) and self.text[start:end] == quote


def cited_title(title: str) -> str:
    """e-Gov marks a law that it gives in extract with 抄, which is no part of the law's name."""
    return title.removesuffix("　抄")


class Citation(NamedTuple):
    """A mention of another law, or of a provision of one."""

    position: int  # of the citing provision in its law
    start: int
    end: int
    cited: str  # a law id; for a law that is not imported, its number or else its name
    path: str
    through: str  # where a range ends (第三条から第八条まで)
    detail: str  # a subitem or sentence: イ, ただし書, 前段


class Basis(NamedTuple):
    """How strongly one law rests on another that it cites."""

    cited: str
    by_title: bool
    by_enactment: bool
    by_alias: bool  # it calls the other plain 法 or 令
    citations: int
    answers: int  # citations that go on "…の政令で定める"


@dataclass
class Document:
    """One dated text of a law."""

    law_id: str
    title: str
    number: str
    provisions: list[Provision] = field(repr=False)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {provision.path: position for position, provision in enumerate(self.provisions)}

    def address(self, position: int) -> str:
        path = self.provisions[position].path
        return f"{self.law_id}#{path}" if path else self.law_id

    def subtree(self, position: int) -> list[Provision]:
        return self.provisions[position : position + self.provisions[position].size + 1]


class InputError(Exception):
    """Input that cannot be used. Its message is kept apart from the details, so that a page can translate it."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message % details)
        self.message, self.details = message, {name: str(value) for name, value in details.items()}


@dataclass(frozen=True)
class Problem:
    """What was wrong with one file or line, while the rest went on."""

    where: str
    message: str
    details: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, where: str, error: InputError) -> "Problem":
        return cls(where, error.message, error.details)

    def __str__(self) -> str:
        return f"{self.where}: {self.message % self.details}"
