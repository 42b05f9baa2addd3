"""The models in use. Their libraries load only when something is ranked, so other commands start quickly.

The ranker ships with Inin. A dense encoder and a keyword model are trained on the site, and lie under
`models/` in the data folder, where a file named `current` says which version of each is in use.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from django.conf import settings

import ml.delegation
from ml.delegation.keywords import Extractor, find_all_keywords

if TYPE_CHECKING:
    from ml.delegation.family import Library
    from ml.delegation.ranker import Ranker

STARTER = Path(ml.delegation.__file__).parent / "starter"
DENSE, KEYWORDS = "dense", "keywords"


def home(stage: str) -> Path:
    return Path(settings.DATA_DIR, "models", stage)


def folder(stage: str) -> Path | None:
    pointer = home(stage) / "current"
    if not pointer.exists() or (stage == DENSE and not settings.ININ_ENCODER):
        return None
    found = home(stage) / pointer.read_text()
    return found if (found / "model.json").exists() else None  # someone may have deleted it to save space


def record(stage: str) -> dict[str, Any]:
    found = folder(stage)
    return dict(json.loads((found / "model.json").read_text())) if found else {}


@contextmanager
def new_version(stage: str) -> Iterator[Path]:
    """A folder to fill. It comes into use only if the block finishes."""
    fresh, former = home(stage) / uuid4().hex[:6], folder(stage)
    fresh.mkdir(parents=True)
    try:
        yield fresh
        (fresh / "current").write_text(fresh.name)
        (fresh / "current").replace(home(stage) / "current")
    finally:
        # The version before stays, because pre-annotation under way may still be reading it.
        for other in home(stage).iterdir():
            if other.is_dir() and other not in (former, folder(stage)):
                shutil.rmtree(other, ignore_errors=True)


def retire(stage: str) -> None:
    shutil.rmtree(home(stage), ignore_errors=True)


@cache
def starter_name() -> str:
    return str(json.loads((STARTER / "model.json").read_text())["name"])


def model_version() -> str:
    """Names all that a suggestion depends on."""
    return "+".join(
        [starter_name(), *(f"{stage[0]}{found.name}" for stage in (DENSE, KEYWORDS) if (found := folder(stage)))]
    )


@cache
def ranker() -> "Ranker":
    from ml.delegation.ranker import Ranker

    return Ranker.load(STARTER)


def library(sample: bool, dense: bool) -> "Library":
    from annotator.delegation.corpus import StoredCorpus
    from ml.delegation.family import Library

    if dense and not sample and (found := folder(DENSE)):
        from annotator.delegation.dense_store import StoredDense

        return Library(StoredCorpus(sample), ranker().idf, StoredDense(found))
    return Library(StoredCorpus(sample), ranker().idf)


def extractor() -> Extractor:
    if found := folder(KEYWORDS):
        from ml.delegation.keyword_models import load_keyword_model

        return load_keyword_model(found).extract
    return find_all_keywords
