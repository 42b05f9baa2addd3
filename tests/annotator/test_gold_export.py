import csv
import io

import openpyxl
import pytest

from annotator import spreadsheets
from annotator.celery import run_job
from annotator.models import Job
from tests.annotator.actions import SOURCE, TARGET, answer, export, exported, span, text_of
from tests.laws import ACT, ORDER, ORDINANCE


def cells(content, extension):
    if extension == "csv":
        assert content.startswith(b"\xef\xbb\xbf")
        return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert all(cell.data_type != "f" for row in sheet for cell in row)
    return [["" if value is None else str(value) for value in row] for row in sheet.values]


def table(extension):
    header, *rows = cells(export(extension), extension)
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_json_line_has_the_text_offsets_and_citations(suggested, aoki):
    answer(aoki)
    (line,) = exported()
    (keyword,) = line.pop("keywords")
    assert line == {
        "source": SOURCE,
        "law_title": "星空環境保全法",
        "citation": "星空環境保全法第八条第一項",
        "text": text_of(SOURCE),
        "status": "current",
        "complete": True,
        "rejected": [],
    }
    assert keyword.pop("decided_at").endswith("+09:00")
    assert keyword == {
        "keyword": "政令",
        "nth": 0,
        "start": 12,
        "kind": "order",
        "status": "current",
        "verdict": "targets",
        "targets": [TARGET],
        "citations": ["星空環境保全法施行令第三条"],
        "sole_paragraph": [TARGET],
        "outside": [],
        "evidence": [],
        "annotator": "aoki",
    }


def test_a_rejected_keyword_is_apart_and_a_half_done_provision_says_so(suggested, aoki):
    answer(aoki, f"{ACT}#a23-p1", "not_keyword")
    (line,) = exported()
    assert (line["keywords"], len(line["rejected"]), line["complete"]) == ([], 1, False)


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_a_table_has_a_row_for_each_target_with_its_citation_and_its_own_evidence(suggested, aoki, extension):
    marked = {SOURCE: "期間", f"{ORDINANCE}#a2-p1": "環境省令", f"{ORDINANCE}#a20-p1": "令第一条"}
    answer(
        aoki,
        targets=[f"{ORDINANCE}#a2", f"{ORDINANCE}#a20"],
        outside=[{"title": "星空の基準", "number": "告示第一号"}],
        evidence=[{"address": address, **span(address, quote)} for address, quote in marked.items()],
    )
    rows = table(extension)
    assert [(row["委任先の条項"], row["委任先アドレス"], row["外部文書の番号"], row["根拠"]) for row in rows] == [
        ("星空環境保全法施行規則第二条", f"{ORDINANCE}#a2", "", "期間／環境省令"),
        ("星空環境保全法施行規則第二十条", f"{ORDINANCE}#a20", "", "期間／令第一条"),
        ("星空の基準", "", "告示第一号", "期間"),
    ]
    assert {(row["委任元の条項"], row["委任元アドレス"], row["開始位置"], row["委任元の本文"]) for row in rows} == {
        ("星空環境保全法第八条第一項", SOURCE, "12", text_of(SOURCE))
    }


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "＝1+1", " =1", "\t=1"])
def test_formulas_stay_text(text):
    assert cells(b"".join(spreadsheets.write_csv({"a": 9}, [[text]])), "csv")[1] == ["'" + text]
    assert cells(b"".join(spreadsheets.write_xlsx({"a": 9}, [[text]])), "xlsx")[1] == [text]


@pytest.mark.parametrize(("extension", "write"), [("csv", spreadsheets.write_csv), ("xlsx", spreadsheets.write_xlsx)])
def test_awkward_text_survives_and_overlong_text_says_that_it_is_cut(extension, write):
    awkward = ['一,"二"\n三', "𠮟葛\U000e0100", "<r>&</r>", "https://example.jp/"]
    _, *rows, (long,) = cells(b"".join(write({"a": 9}, [[text] for text in [*awkward, "𠮟" * 20_000]])), extension)
    assert rows == [[text] for text in awkward]
    assert long.endswith("𠮟…（以下略）")
    assert len(long.encode("utf-16-le")) // 2 <= 32_767


@pytest.mark.parametrize("extension", ["jsonl", "csv", "xlsx"])
def test_a_download_needs_no_worker(suggested, aoki, page, monkeypatch, extension):
    monkeypatch.setattr(run_job, "apply_async", lambda *_, **__: pytest.fail("An export went to the broker."))
    answer(aoki)
    response = page.get(f"/gold/delegation.{extension}")
    assert response["Content-Disposition"].endswith(f'.{extension}"')
    assert SOURCE in (
        response.getvalue().decode() if extension == "jsonl" else cells(response.getvalue(), extension)[1]
    )
    assert not Job.objects.exists()


def test_a_download_can_be_of_one_law(suggested, aoki, page):
    answer(aoki)
    answer(aoki, f"{ORDER}#a6-p1", "unexercised")
    (line,) = page.get("/gold/delegation.jsonl", {"law": ORDER.lower()}).getvalue().splitlines()
    assert f"{ORDER}#a6-p1".encode() in line
