from annotator import queue
from annotator.delegation import active_model
from annotator.delegation.models import Coverage
from annotator.models import Action, Decision, State, Suggestion, Task
from legaldb.importing import import_laws
from tests.annotator.actions import DELEGATION, SOURCE, TARGET, act, answer, export, preannotate, task_at
from tests.laws import ACT, ORDER, write_law


def rows(*models):
    return [list(model.objects.order_by("id").values()) for model in models]


def test_running_again_changes_nothing_even_when_every_law_is_due(suggested):
    before = rows(Task, Suggestion)
    preannotate()
    Coverage.objects.all().delete()
    preannotate()
    assert rows(Task, Suggestion) == before


def test_every_suggestion_is_an_answer_that_can_be_saved(suggested):
    tasks = Task.objects.all()
    assert len(tasks) >= 30
    for task in tasks:
        suggested = task.suggestion().answer
        assert DELEGATION.clean_answer(task, suggested)["targets"] == suggested["targets"]


def test_a_new_model_alters_no_decision_and_keeps_what_was_shown(suggested, aoki, baba, monkeypatch):
    shown, looked_at = task_at().suggestion(), task_at(f"{ACT}#a12-p1").suggestion()
    act(aoki, Action.ANSWER, shown=shown.id)
    answer(aoki, f"{ACT}#a19-p1", "not_keyword")
    queue.claim(baba.id, looked_at.task_id)
    before = rows(Task, Decision), export()
    monkeypatch.setattr(active_model, "model_version", lambda: "newer")
    preannotate()
    assert (rows(Task, Decision), export()) == before
    assert task_at().suggestion().model_version == "newer"
    assert set(Suggestion.objects.exclude(model_version="newer")) == {shown, looked_at}


def test_an_order_imported_later_reaches_its_acts_suggestions(aoki, tmp_path):
    import_laws([write_law(tmp_path, ACT)])
    preannotate()
    assert task_at().suggestion().answer["targets"] == []
    decided = answer(aoki, f"{ACT}#a19-p1", "not_imported")
    import_laws([write_law(tmp_path, ORDER)])
    preannotate()
    assert task_at(SOURCE).suggestion().answer["targets"] == [TARGET]
    assert (task_at(f"{ACT}#a19-p1").gold, task_at(f"{ACT}#a19-p1").state) == (decided, State.DONE)
