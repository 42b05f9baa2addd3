import pytest

from legaldb.values import Document, Provision
from ml.delegation import metrics
from ml.delegation.keywords import Keyword, KeywordKind
from ml.delegation.labels import read_label
from ml.delegation.metrics import Outcome


@pytest.mark.parametrize(
    ("predicted", "gold", "right_down_to"),
    [
        ("L#a12", "L#a12-p1", "article"),  # a finer label is matched down to the granularity
        ("L#a12-p2", "L#a12-p1", "article"),
        ("L#a12-p1-i3", "L#a12-p1", "paragraph"),
        ("L#a12-p1", "L#a12", "article"),  # a coarser label must be matched exactly
        ("L#a1", "L", "law"),
        ("L", "L", "item"),
        ("L#s0-a2", "L#s0-a3", "law"),
        ("L#s0-a2", "L#s0-a2-p1", "article"),
    ],
)
def test_granularities(predicted, gold, right_down_to):
    right = [name for name, depth in metrics.GRANULARITIES.items() if metrics.first_hit([predicted], {gold}, depth)]
    assert right[-1] == right_down_to


def test_ranks_selection_and_the_pipeline():
    outcomes = [
        Outcome(frozenset({"L#a1", "L#a2"}), ["L#a2", "L#a1"], frozenset({"L#a2"}), 0.99),
        Outcome(frozenset({"L#a3"}), ["M#a1", "L#a3"], frozenset({"M#a1"}), 0.5),
        Outcome(frozenset({"L#a4"}), ["L#a4"], frozenset({"L#a4"}), 0.96),
        Outcome(frozenset({"L#a5"}), ["M#a1"], frozenset(), 0.7),
        Outcome(frozenset(), ["M#a1"], frozenset(), 0.7),
    ]
    ranks, selection = metrics.ranking_figures(outcomes), metrics.selection_figures(outcomes)
    assert (ranks["article R@1"], ranks["article R@5"], ranks["article MRR"]) == (50, 75, 62.5)
    assert (selection["selected exact"], selection["confident share"], selection["confident exact"]) == (40, 40, 50)
    assert (selection["no target P"], selection["no target R"]) == (50, 100)
    pipeline = metrics.pipeline_figures(outcomes, spurious=1, wanted=5)
    assert (pipeline["pipeline article P"], pipeline["pipeline article R"]) == (50, 40)


DOCUMENT = Document("L", "", "", [Provision("p1", "paragraph", "", "", "", "𠮟政令で政令で条例で", 0)])
FOUND = [Keyword(1, 3, KeywordKind.ORDER), Keyword(4, 6, KeywordKind.ORDER), Keyword(7, 9, KeywordKind.ORDINANCE)]


@pytest.mark.parametrize(
    ("extra", "precision"),
    [
        ({}, 100 / 3),
        ({"complete": False}, 100),
        ({"complete": False, "rejected": [{"keyword": "条例", "kind": "ordinance"}]}, 50),
    ],
)
def test_incomplete_labels_count_only_the_words_that_were_judged(extra, precision):
    line = {"source": "L#p1", "keywords": [{"keyword": "政令", "nth": 1, "kind": "order"}], **extra}
    figures = metrics.keyword_figures([read_label(DOCUMENT, line)], [FOUND])
    assert (figures["keyword P"], figures["keyword R"]) == (pytest.approx(precision), 100)


@pytest.mark.parametrize(
    "line",
    [
        {"source": "L#p2", "keywords": []},
        {"source": "L#p1", "text": "another text", "keywords": []},
        {"source": "L#p1", "keywords": [{"keyword": "政令", "nth": 2, "kind": "order"}]},
    ],
)
def test_a_label_about_other_text_is_left_out(line):
    assert read_label(DOCUMENT, line) is None
