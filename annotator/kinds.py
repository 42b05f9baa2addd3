"""What a kind of task supplies to the core."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from annotator.models import Task, TaskQuerySet
from legaldb.bulk import Progress
from legaldb.values import Problem

Answer = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """A file format for gold."""

    content_type: str
    write: Callable[[TaskQuerySet], Iterator[bytes]]


@dataclass
class GoldReport:
    imported: int = 0
    unchanged: int = 0
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Kind:
    template: str  # the panes of the annotation screen
    screen: Callable[[Task], dict[str, Any]]  # that template's context
    # Brings tasks and suggestions up to date with all the stored laws (None), or with just some.
    suggest: Callable[[Progress, Collection[str] | None], None]
    training_due: Callable[[], bool]  # whether the laws now imported call for `train`
    train: Callable[[Progress], None]  # what the worker learns by itself, after the first suggestions
    clean_answer: Callable[[Task, Any], Answer]  # the answer as it is stored; raises RefusedError
    describe: Callable[[Answer], str]  # an answer in a few words
    gold_changed: Callable[[Task], None]  # called inside the transaction that changed it
    follow_amendments: Callable[[], None]  # reopens tasks whose answers point at text that has changed
    import_gold: Callable[[bytes, User | None, bool], GoldReport]  # the file, who brings it, and whether to overwrite
    layouts: Mapping[str, Layout]  # by file extension


@cache
def kinds() -> dict[str, Kind]:
    return {app.rpartition(".")[2]: import_module(f"{app}.kind").KIND for app in settings.ININ_KINDS}
