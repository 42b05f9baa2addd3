from uuid import uuid4

import pytest

from annotator import queue
from annotator.delegation.keywords import mark_keyword
from annotator.errors import ConflictError, RefusedError
from annotator.models import Action, State, Task
from tests.annotator.actions import (
    NO_KEYWORD,
    SOURCE,
    answer,
    by,
    exported,
    gold,
    mark,
    preannotate,
    span,
    task_at,
)
from tests.laws import ACT

pytestmark = pytest.mark.usefixtures("suggested")


def test_an_added_keyword_is_ranked_at_once_and_only_once(aoki):
    request_id = uuid4()
    first, second = (mark(aoki, NO_KEYWORD, "政府", request_id) for _ in range(2))
    task = Task.objects.get(source=NO_KEYWORD)
    assert (first, first.action, task.quote, task.state) == (second, Action.ADD, "政府", State.OPEN)
    assert task.suggestions.count() == 1


def test_an_overlapping_span_moves_the_keyword_and_reopens_it(aoki):
    task = answer(aoki).task
    assert mark(aoki, SOURCE, "政令で定め").action == Action.RESPAN
    assert (task_at(), task_at().quote, task_at().state, gold()) == (task, "政令で定め", State.OPEN, [])
    assert task_at().suggestion()


@pytest.mark.parametrize(
    ("source", "quote", "message"),
    [
        (SOURCE, "政令", "a keyword already"),
        (f"{ACT}#a9-p1-i3", "政令で定める施設の敷地から環境省令", "another keyword"),
    ],
)
def test_a_span_that_repeats_or_joins_keywords_is_refused(aoki, source, quote, message):
    with pytest.raises(RefusedError, match=message):
        mark(aoki, source, quote)


def test_a_keyword_on_another_screen_cannot_be_moved(aoki, baba):
    queue.claim(baba.id, task_at().id)
    with pytest.raises(ConflictError, match="Someone else"):
        mark(aoki, SOURCE, "政令で")


def test_only_a_paragraph_or_an_item_has_keywords(aoki):
    with pytest.raises(RefusedError, match="paragraph or an item"):
        mark(aoki, ACT, "星空")


@pytest.mark.parametrize("character", ["𠮟", "葛\U000e0100"])
def test_offsets_count_code_points_and_utf16_ones_are_refused(aoki, amend, character):
    amend(ACT, "政府は、星空環境の", f"{character}政府は、星空環境の")
    start = len(character)
    with pytest.raises(RefusedError, match="not at that place"):
        mark_keyword(by(aoki), NO_KEYWORD, start + 1, start + 3, "政府")
    mark_keyword(by(aoki), NO_KEYWORD, start, start + 2, "政府")
    answer(aoki, NO_KEYWORD, "unexercised")
    (line,) = exported()
    assert line["text"].startswith(f"{character}政府")
    assert line["keywords"][0]["start"] == start


def test_suggested_offsets_count_code_points():
    source = f"{ACT}#a22-p1"  # has 𠮟 before its keyword
    assert task_at(source).start == span(source, "環境省令")["start"]


def test_exports_carry_the_text_that_offsets_count_in(aoki):
    source = f"{ACT}#a2-p1-i3"  # columns and subitems, so full-width spaces and line breaks
    answer(aoki, source, "unexercised")
    (line,) = exported()
    before, after = line["text"][: line["keywords"][0]["start"]], line["text"][line["keywords"][0]["start"] :]
    assert {"\u3000", "\n"} <= set(before)
    assert after.startswith("環境省令で定める値")


def test_space_around_a_selection_is_left_out(aoki):
    assert mark(aoki, f"{ACT}#a2-p1-i3", "\u3000屋外照明設備").task.quote == "屋外照明設備"


def test_preannotation_keeps_peoples_spans(aoki, amend):
    mark(aoki, NO_KEYWORD, "政府")
    mark(aoki, SOURCE, "政令で定め")
    amend(ACT, "良好な星空環境", "優れた星空環境")
    preannotate()
    tasks = Task.objects.live().filter(source__in=[NO_KEYWORD, SOURCE])
    assert sorted(task.quote for task in tasks) == ["政令で定め", "政府"]
