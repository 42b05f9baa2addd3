"""What annotators do, in a word each."""

import json

from annotator import decisions
from annotator.delegation.keywords import mark_keyword
from annotator.gold import gold_tasks
from annotator.kinds import kinds
from annotator.models import Action, Origin, Task
from legaldb.bulk import no_progress
from legaldb.store import find_passage
from tests.laws import ACT, ORDER, ROOT

DELEGATION = kinds()["delegation"]
# The plainest case: the order's Article 3 cites the act's Article 8(1) and nothing else does.
SOURCE, TARGET = f"{ACT}#a8-p1", f"{ORDER}#a3"
NO_KEYWORD = f"{ACT}#a4-p1"
ANSWERS = (ROOT / "tests" / "data" / "sample-answers.jsonl").read_text().replace("599", "598").encode()
# Amendments, as arguments for the `amend` fixture.
SOURCE_REWORDED = (
    ACT,
    "星空保全地域内において、政令で定める期間を",
    "星空保全地域の区域内において、政令で定める期間を",
)
SOURCE_REMOVED = (ACT, '<Article Num="8">', '<Article Num="7_2">')
TARGET_REWORDED = (ORDER, "法第八条第一項の政令で定める期間は、三十日", "法第八条第一項の政令で定める期間は、六十日")
TARGET_REMOVED = (ORDER, '<Article Num="3">', '<Article Num="2_2">')


def task_at(source=SOURCE):
    return Task.objects.listed().filter(source=source).order_by("start")[0]


def text_of(address):
    return find_passage(address).provision.text


def by(user, request_id=None):
    return decisions.Request(user, Origin.PAGE, request_id)


def act(user, action, source=SOURCE, **details):
    task = task_at(source)
    return decisions.decide(by(user), task.id, action, latest=task.latest_id, **details)


def answer(user, source=SOURCE, verdict="targets", **fields):
    fields = fields or {"targets": [TARGET] if verdict == "targets" else []}
    return act(user, Action.ANSWER, source, answer={"verdict": verdict, **fields})


def undo(user):
    return decisions.undo(by(user))


def span(address, quote):
    start = text_of(address).index(quote)
    return {"start": start, "end": start + len(quote), "quote": quote}


def mark(user, source, quote, request_id=None):
    return mark_keyword(by(user, request_id), source, **span(source, quote))


def preannotate():
    DELEGATION.suggest(no_progress, None)


def export(extension="jsonl", sample=False):
    return b"".join(DELEGATION.layouts[extension].write(gold_tasks("delegation", sample)))


def exported(sample=False):
    return [json.loads(line) for line in export(sample=sample).splitlines()]


def gold():
    """Each exported keyword as (source, keyword, targets, status)."""
    return [
        (line["source"], keyword["keyword"], keyword["targets"], keyword["status"])
        for line in exported()
        for keyword in line["keywords"]
    ]


def json_lines(*lines):
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


def gold_line(source=SOURCE, **keyword):
    return {
        "source": source,
        "keywords": [{"keyword": "政令", "nth": 0, "kind": "order", "targets": [TARGET]} | keyword],
    }


def import_gold(content, user=None, overwrite=False):
    return DELEGATION.import_gold(content, user, overwrite)
