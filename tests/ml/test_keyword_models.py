from io import StringIO

import pytest
import torch
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from annotator.delegation import active_model, keyword_training
from annotator.delegation.labels import file_labels
from annotator.models import Task
from legaldb.bulk import no_progress
from ml.delegation import keyword_models
from ml.delegation.keyword_models import METHODS, load_keyword_model, windows
from ml.delegation.keywords import find_keywords
from tests.laws import ACT
from tests.ml.test_keywords import PIECES

TEXTS = [
    "𠮟責は、政令で定める。",
    "環境大臣の定める基準及び条例で定める区域",
    "当該政令で定める日",
    "期間を定めて命ずる。",
]


@pytest.fixture(autouse=True)
def from_scratch(monkeypatch):
    """A random model needs larger steps than a pretrained one, on all its weights."""
    monkeypatch.setattr(
        keyword_models, "adamw", lambda model, rate: torch.optim.AdamW(model.requires_grad_().parameters(), 1e-2)
    )
    monkeypatch.setattr(keyword_training, "_held_out", lambda law_id: law_id < "573")


def test_cutting_at_known_keywords_lets_a_token_end_where_they_do(tiny_transformer):
    (window,) = windows("環境大臣の定める基準", ACT)
    ends = [
        [end for _, end in METHODS["bio"](tiny_transformer, known).read([window])[2][0]]
        for known in ([], ["環境大臣の定め"])
    ]
    assert [len("環境大臣の定め") in each for each in ends] == [False, True]


@given(st.lists(st.sampled_from([*PIECES, "あ" * 70]), max_size=60).map("".join))
def test_every_keyword_lies_whole_in_some_window(text):
    keywords = find_keywords(text, ACT)
    seen = {(w.offset + start, w.text[start:end]) for w in windows(text, ACT, keywords) for start, end, _ in w.keywords}
    assert seen == {(start, text[start:end]) for start, end, _ in keywords}


@pytest.mark.parametrize("method", METHODS)
def test_a_model_learns_the_patterns_output_and_survives_saving(tiny_transformer, method, tmp_path):
    torch.manual_seed(0)
    wanted = [find_keywords(text, ACT) for text in TEXTS]
    model = METHODS[method](tiny_transformer, ["政令", "条例", "環境大臣の定め"])
    model.fit(
        [w for text, keywords in zip(TEXTS, wanted, strict=True) for w in windows(text, ACT, keywords)],
        150,
        0,
        lambda *_: None,
    )
    model.save(tmp_path, {})
    assert load_keyword_model(tmp_path).extract(TEXTS, ACT) == wanted


def test_the_patterns_stay_in_use_unless_beaten(labels_file, tiny_transformer):
    out = StringIO()
    call_command(
        "train_keywords", labels_file, "--model", tiny_transformer, "--silver", 20, "--method", "bio", stdout=out
    )
    assert "now in use: patterns" in out.getvalue()
    assert active_model.folder(active_model.KEYWORDS) is None


def test_a_model_that_has_learned_the_corrections_takes_over(labels_file, tiny_transformer, monkeypatch):
    labels, _ = file_labels([labels_file])
    for label in labels:  # this publisher does not count 政令
        label.keywords = [k for k in label.keywords if label.text[k.keyword.start : k.keyword.end] != "政令"]
    label_count = sum(len(label.keywords) for label in labels if label.address < "573")
    monkeypatch.setattr(keyword_training, "LEAST_HELD_OUT", label_count)
    contest = keyword_training.hold_contest(labels, tiny_transformer, ["bio"], 0, 3, no_progress)
    assert contest.winner == "bio"
    call_command("suggest_delegations", stderr=StringIO())
    quotes = set(Task.objects.values_list("quote", flat=True))
    assert "環境省令" in quotes
    assert "政令" not in quotes
    seen = active_model.record(active_model.KEYWORDS)["trained_on"].split()
    assert set(seen) == {label.address for label in labels if label.address >= "573"}


def test_too_little_gold_to_tell(labels_file, tiny_transformer):
    labels_file.write_text("".join(labels_file.read_text().splitlines(keepends=True)[:30]))
    with pytest.raises(CommandError, match="100 are needed"):
        call_command("train_keywords", labels_file, "--model", tiny_transformer)
