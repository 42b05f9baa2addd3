import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.errors import RefusedError
from annotator.models import Action, Decision, State, Task
from legaldb.importing import import_laws, remove_laws
from tests.annotator.actions import (
    ANSWERS,
    NO_KEYWORD,
    SOURCE,
    TARGET,
    TARGET_REWORDED,
    act,
    answer,
    export,
    exported,
    gold,
    gold_line,
    import_gold,
    json_lines,
    mark,
    preannotate,
    span,
    task_at,
)
from tests.laws import ACT, ORDER, ORDINANCE, write_family

pytestmark = pytest.mark.usefixtures("laws")
GOLD = [(SOURCE, "政令", [TARGET], "current")]


def counts(report):
    return report.imported, report.unchanged, len(report.problems)


def test_all_that_a_file_says_is_exported_again_and_a_second_import_changes_nothing():
    given = [json.loads(line) for line in ANSWERS.splitlines()]
    total = sum(len(line["keywords"]) for line in given)
    assert counts(import_gold(ANSWERS)) == (total, 0, 0)
    assert counts(import_gold(ANSWERS)) == (0, total, 0)
    assert Decision.objects.count() == total
    for line, back in zip(given, exported(), strict=True):
        assert back["source"] == line["source"]
        for keyword, keyword_back in zip(line["keywords"], back["keywords"], strict=True):
            assert keyword_back | keyword == keyword_back


def test_an_export_imported_into_an_empty_site_gives_the_same_gold(aoki, tmp_path):
    preannotate()
    import_gold(
        ANSWERS + json_lines({"source": f"{ACT}#a1-p1", "keywords": []}, gold_line(unsure=True, targets=[ORDER]))
    )
    act(aoki, Action.ANSWER, f"{ACT}#a19-p1")
    answer(aoki, f"{ACT}#a7-p1", "not_keyword")
    answer(aoki, f"{ACT}#a5-p1", "outside", outside=[{"title": "基準", "url": "https://example.jp/"}])
    mark(aoki, NO_KEYWORD, "政府")
    answer(aoki, NO_KEYWORD, "unexercised")
    first = export()
    assert b'"unsure":true' in first
    remove_laws([ACT, ORDER, ORDINANCE])
    assert export() == b""
    import_laws(write_family(tmp_path / "again"))
    assert import_gold(first).problems == []
    assert export() == first


def test_imported_keywords_are_not_asked_again_and_get_candidates():
    import_gold(json_lines(gold_line()))
    preannotate()
    assert Task.objects.get(source=SOURCE).state == State.DONE
    assert task_at().suggestion()


def test_a_line_that_does_not_fit_is_named_and_the_rest_go_in():
    misfits = [
        ([1], "dictionary"),
        (None, "null"),
        ({"source": SOURCE}, "keywords: "),
        ({"source": SOURCE, "keywords": [{}]}, "keyword: "),
        (gold_line(f"{ACT}#a99-p1"), "no provision"),
        (gold_line(f"{ACT}#a8"), "paragraph or an item"),
        (gold_line() | {"text": "別の本文"}, "differs"),
        (gold_line(nth=1), "not at that place"),
        (gold_line(start=0), "not at that place"),
        (gold_line(start=10**19), "not at that place"),
        (gold_line(keyword="条例"), "not at that place"),
        (gold_line(keyword="政\0令"), "keyword: "),
        (gold_line(kind=["order"]), "kind: "),
        (gold_line(targets=TARGET), "targets: "),
        (gold_line(targets=[f"{ORDER}#a99"]), "no provision"),
        (gold_line(status="target_gone"), "not gold now"),
        (gold_line(decided_at="0001-01-01T00:00:00"), "decided_at: "),
        ({"source": f"{ACT}#a23-p1", "keywords": [{"keyword": "環境省令"}]}, "more than once"),
    ]
    report = import_gold(json_lines(*(line for line, _ in misfits)) + b'{"source"\n' + json_lines(gold_line()))
    messages = [*(message for _, message in misfits), "Not one JSON object"]
    for number, (problem, message) in enumerate(zip(report.problems, messages, strict=True), 1):
        assert str(problem).startswith(f"line {number}: ")
        assert message in str(problem)
    assert (gold(), Task.objects.count()) == (GOLD, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    text = "\r\n" + json_lines(gold_line()).decode().replace("\n", "\r\n\r\n")
    assert (counts(import_gold(text.encode(encoding))), gold()) == ((1, 0, 0), GOLD)


def test_shift_jis_is_refused_with_the_remedy():
    with pytest.raises(RefusedError, match=r"Line 1 .* Save the file as UTF-8"):
        import_gold(json_lines(gold_line()).decode().encode("cp932"))


@pytest.mark.parametrize(
    "details", [{"action": Action.ANSWER, "answer": {"verdict": "local"}}, {"action": Action.FLAG, "comment": "要確認"}]
)
def test_a_decision_made_here_is_replaced_only_on_request(suggested, aoki, details):
    act(aoki, **details)
    assert "was kept" in str(import_gold(json_lines(gold_line())).problems[0])
    assert gold() != GOLD
    import_gold(json_lines(gold_line()), overwrite=True)
    assert (gold(), Decision.objects.count()) == (GOLD, 2)


def test_a_file_that_gives_no_reason_does_not_erase_one(suggested, aoki):
    answer(aoki, verdict="unexercised")
    assert counts(import_gold(json_lines(gold_line(targets=[])), overwrite=True)) == (0, 1, 0)


def test_an_old_export_neither_confirms_nor_replaces_an_answer_whose_target_is_amended(suggested, aoki, amend):
    answer(aoki)
    backup = export()
    amend(*TARGET_REWORDED)
    assert counts(import_gold(backup + json_lines(gold_line(targets=[ORDER])))) == (0, 1, 1)
    assert gold() == [(SOURCE, "政令", [TARGET], "target_changed")]
    import_gold(backup, overwrite=True)
    assert gold() == GOLD


def test_a_files_span_replaces_the_extractors_but_not_a_persons(suggested, aoki):
    import_gold(json_lines(gold_line(keyword="政令で")))
    assert Task.objects.get(source=SOURCE).quote == "政令で"
    answer(aoki, f"{ACT}#a19-p1")
    assert "another keyword" in str(import_gold(json_lines(gold_line(f"{ACT}#a19-p1", keyword="政令で"))).problems[0])


def test_an_upload_shows_what_did_not_fit(admin_client):
    def upload(content):
        return admin_client.post("/gold/delegation/", {"file": SimpleUploadedFile("gold.jsonl", content)}).text

    assert "line 2: There is no provision" in upload(json_lines(gold_line(), gold_line(f"{ACT}#a99-p1")))
    assert gold() == GOLD
    assert "Save the file as UTF-8" in upload("政令".encode("cp932"))
    assert "Choose at least one file" in admin_client.post("/gold/delegation/").text


def test_evidence_amended_under_a_standing_answer_is_marked_and_does_not_stop_its_import(suggested, aoki, amend):
    spans = [{"address": address, **span(address, "三十日")} for address in (f"{TARGET}-p1", f"{ACT}#a5-p3")]
    answer(aoki, targets=[ORDER], evidence=spans)
    amend(*TARGET_REWORDED)
    (keyword,) = exported()[0]["keywords"]
    assert (keyword["status"], [span.get("outdated") for span in keyword["evidence"]]) == ("current", [True, None])
    assert counts(import_gold(export())) == (0, 1, 0)
