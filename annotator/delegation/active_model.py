"""The ranker in use. Its libraries load only when something is ranked, so other commands start quickly."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import ml.delegation

if TYPE_CHECKING:
    from ml.delegation.ranker import Ranker
    from ml.delegation.suggester import Suggester

STARTER = Path(ml.delegation.__file__).parent / "starter"


@cache
def model_version() -> str:
    return str(json.loads((STARTER / "model.json").read_text())["name"])


@cache
def ranker() -> "Ranker":
    from ml.delegation.ranker import Ranker

    return Ranker.load(STARTER)


def suggester(sample: bool) -> "Suggester":
    from annotator.delegation.corpus import StoredCorpus
    from ml.delegation.suggester import Suggester

    return Suggester(StoredCorpus(sample), ranker())
