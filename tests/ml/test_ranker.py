import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.delegation import active_model
from annotator.delegation.labels import file_labels
from legaldb.importing import import_laws
from ml.delegation import features, granularity, selection
from ml.delegation.evaluation import make_examples
from ml.delegation.keywords import Keyword, KeywordKind, law_keywords
from ml.delegation.query import law_queries, make_queries
from ml.delegation.ranker import Ranker
from ml.delegation.suggester import Suggester
from ml.delegation.training import train
from tests.laws import ACT, ORDER, ORDINANCE, write_law
from tests.ml.conftest import answers


def proposals(law_id):
    library = active_model.library(sample=False, dense=False)
    document = library.corpus.document(law_id)
    found = Suggester(library, active_model.ranker()).suggest(document, law_queries(document, law_keywords(document)))
    return {(document.address(p.position), p.keyword.start): p for p in found}, library


def of(found, path):
    return [proposal for (source, _), proposal in sorted(found.items()) if source == f"{ACT}#{path}"]


def test_the_starter_fits_the_code_and_is_small():
    ranker = active_model.ranker()
    widths = [booster.num_features() for booster in (ranker.articles, ranker.paragraphs, ranker.further)]
    assert widths == [len(features.NAMES), len(granularity.FEATURES), len(selection.FURTHER_FEATURES)]
    assert sum(path.stat().st_size for path in active_model.STARTER.iterdir()) < 2_000_000


def test_the_patterns_find_exactly_the_samples_keywords(laws):
    found = {source for law_id in (ACT, ORDER, ORDINANCE) for source, _ in proposals(law_id)[0]}
    assert found == {line["source"] for line in answers()}


@pytest.mark.parametrize(
    ("path", "selected"),
    [
        ("a8-p1", [[f"{ORDER}#a3"]]),
        ("a12-p1", [[f"{ORDER}#a5-p1"]]),  # a paragraph, since the next answers another keyword
        ("a23-p1", [[f"{ORDINANCE}#a18-p2"], [f"{ORDINANCE}#a18-p1"]]),  # told apart by their wording
        ("a9-p1-i3", [[f"{ORDER}#a4"], [f"{ORDINANCE}#a8"]]),  # and by their instruments
        ("a8-p2", [[f"{ORDINANCE}#a4-p2"]]),  # a paragraph and its item, each with its own answer
        ("a8-p2-i3", [[f"{ORDINANCE}#a4-p1"]]),
        ("a11-p1", [[f"{ORDINANCE}#a10"]]),
        ("a28-p1", [[f"{ORDINANCE}#a22"]]),  # which cites nothing
        ("a29-p1", [[ORDINANCE]]),
        ("s598_AC950-p2", [[f"{ORDER}#s598_CO952-p2"]]),  # by the amending act's number
        ("a15-p1-i3", [[]]),
    ],
)
def test_the_starter_on_laws_that_it_has_never_seen(laws, path, selected):
    assert [proposal.selected for proposal in of(proposals(ACT)[0], path)] == selected


def test_verdicts_without_a_target(laws):
    found, _ = proposals(ACT)
    verdicts = {path: of(found, path)[0].verdict for path in ("a15-p1-i3", "s0-a1-p1", "a7-p1", "a5-p1")}
    assert verdicts == {"a15-p1-i3": "unexercised", "s0-a1-p1": "not_imported", "a7-p1": "local", "a5-p1": "outside"}


def test_an_act_without_its_orders_says_that_they_are_not_imported(db, tmp_path):
    import_laws([write_law(tmp_path, ACT)])
    (proposal,) = of(proposals(ACT)[0], "a8-p1")
    assert (proposal.verdict, proposal.candidates) == ("not_imported", [])


def test_candidates_are_distinct_lie_in_other_laws_and_quote_their_evidence(laws):
    found, library = proposals(ACT)
    for (_, start), proposal in found.items():
        addresses = [candidate["address"] for candidate in proposal.candidates]
        assert len(set(addresses)) == len(addresses) == (10 if proposal.keyword.kind == "order" else 0), start
        assert not any(address.startswith(ACT) for address in addresses)
        assert set(proposal.selected) <= set(addresses)
        for span in (span for candidate in proposal.candidates for span in candidate["evidence"]):
            document = library.corpus.document(span["address"][:15])
            text = document.provisions[document.positions[span["address"][16:]]].text
            assert text[span["start"] : span["end"]] == span["quote"] != ""
            if "source_start" in span:
                source = library.corpus.document(ACT).provisions[proposal.position].text
                assert source.startswith(span["quote"], span["source_start"])


def test_a_trained_ranker_learns_its_gold_and_survives_saving(labels_file, tmp_path):
    library = active_model.library(sample=False, dense=False)
    examples = make_examples(file_labels([labels_file])[0], library)
    train(examples[:-40], library.idf).save(tmp_path / "ranker")
    rankings = Ranker.load(tmp_path / "ranker").rank([example.shortlist for example in examples[-30:]])
    right = [set(map(r.address, r.selected)) == e.targets for r, e in zip(rankings, examples[-30:], strict=True)]
    assert sum(right) >= 27


def test_evaluation_scores_each_fold_with_a_ranker_that_never_saw_it(labels_file, tmp_path, monkeypatch):
    trained_on = []

    def starter(examples, idf):
        trained_on.append({example.fold(5) for example in examples})
        return active_model.ranker()

    monkeypatch.setattr("ml.delegation.evaluation.train", starter)
    call_command("evaluate_delegation", labels_file, "--out", tmp_path / "figures.json", stdout=StringIO())
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert [number in folds for number, folds in enumerate(trained_on)] == [False] * 5
    assert figures["keyword F1"] == {"pooled": 100, "mean": 100, "deviation": 0}
    assert (
        80 < figures["paragraph R@1"]["pooled"] <= figures["paragraph MRR"]["pooled"] <= figures["item R@100"]["pooled"]
    )


def test_evaluation_says_when_there_is_too_little_gold(laws, tmp_path):
    with pytest.raises(CommandError, match="no gold"):
        call_command("evaluate_delegation")
    (tmp_path / "few.jsonl").write_text("".join(json.dumps(line) + "\n" for line in answers()))
    with pytest.raises(CommandError, match="at least 100"):
        call_command("evaluate_delegation", tmp_path / "few.jsonl")


def test_a_keywords_ranking_does_not_depend_on_the_keywords_before_it(laws):
    together, library = proposals(ACT)
    document = library.corpus.document(ACT)
    for query in law_queries(document, law_keywords(document)):
        (alone,) = Suggester(library, active_model.ranker()).suggest(document, [query])
        assert alone == together[document.address(query.position), query.keyword.start]


def test_a_span_drawn_wider_than_the_instruments_name_ranks_the_same(laws):
    found, library = proposals(ACT)
    (narrow,) = of(found, "a8-p1")
    document, (start, end, _) = library.corpus.document(ACT), narrow.keyword
    queries = make_queries(document, narrow.position, [Keyword(start, end + len("で定める"), KeywordKind.ORDER)])
    (wide,) = Suggester(library, active_model.ranker()).suggest(document, queries)
    assert (queries[0].words, wide.selected) == ("政令", narrow.selected)
    assert all(candidate["address"].startswith(ORDER) for candidate in wide.candidates)
