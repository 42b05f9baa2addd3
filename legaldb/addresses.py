"""Addresses: 409AC0000000123#a24_3-p6-i2 is a law id and a path into that law."""

import re

_RANGE_OR_NUM = re.compile(r"\d+(?:_\d+)*")


def split(address: str) -> tuple[str, str]:
    law_id, _, path = address.strip().partition("#")
    return law_id.upper(), path


def join(law_id: str, path: str) -> str:
    return f"{law_id}#{path}" if path else law_id


def parent(path: str) -> str:
    return path.rpartition("-")[0]


def contains(outer: str, inner: str) -> bool:
    """Whether one path is the other or an ancestor of it."""
    return not outer or inner == outer or inner.startswith(outer + "-")


def part_of(path: str) -> int:
    """0 in the main provision, 1 in the law's own 附則, 2 in an amending law's."""
    return path.startswith("s") + (path.startswith("s") and not path.startswith("s0"))


def order(step: str) -> tuple[int, ...]:
    """The number in one step of a path, for comparing: a24_3 is (24, 3)."""
    found = _RANGE_OR_NUM.search(step)
    return tuple(int(part[:9]) for part in found[0].split("_")) if found else ()


def covers(merged: str, path: str) -> bool:
    """Whether a merged range such as a534:535, as laws keep for deleted articles, stands for this path."""
    path = "-".join(path.split("-")[: merged.count("-") + 1])  # its paragraphs went with the article
    (home, _, step), (other_home, _, other_step) = merged.rpartition("-"), path.rpartition("-")
    first, _, last = step.partition(":")
    return (home, step[:1]) == (other_home, other_step[:1]) and order(first) <= order(other_step) <= order(last)
