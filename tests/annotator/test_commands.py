import json
import os
import subprocess
import sys

import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command

from annotator.management.base import write_file
from annotator.sample import load_sample
from tests.annotator.actions import SOURCE, TARGET, gold_line, json_lines
from tests.laws import ACT, ROOT, write_family


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["export_gold", "delegation", "--out", "out.xlsx"], 0, "0 decisions exported"),
        (["suggest_delegations", "--out", "out.jsonl"], 0, "0 keywords"),
        (["import_gold", "delegation", "gold.jsonl"], 1, "line 1: There is no provision"),
        (["import_laws", "laws"], 0, "3 imported"),
    ],
)
def test_a_command_works_on_an_empty_data_folder(tmp_path, arguments, status, message):
    write_family(tmp_path / "laws")
    (tmp_path / "gold.jsonl").write_bytes(json_lines(gold_line()))
    environment = os.environ | {"ININ_DATA_DIR": str(tmp_path / "new"), "DATABASE_URL": ""}
    result = subprocess.run(
        [sys.executable, ROOT / "manage.py", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (result.returncode, message in result.stdout + result.stderr) == (status, True), result.stderr
    assert "Traceback" not in result.stderr


def test_suggestions_for_listed_sources_are_written_and_unknown_ones_named(laws, tmp_path, capsys):
    (tmp_path / "sources").write_text(f"{SOURCE.lower()} \r\n\r\n{SOURCE}\r\n{ACT}#a99\r\n", encoding="utf-8-sig")
    with pytest.raises(CommandError, match="1 addresses"):
        call_command("suggest_delegations", "--sources", tmp_path / "sources", "--out", tmp_path / "out")
    assert f"line 4: no provision {ACT}#a99" in capsys.readouterr().err
    line = json.loads((tmp_path / "out").read_text())
    assert (line["source"], line["selected"], line["candidates"][0]["address"]) == (SOURCE, [TARGET], TARGET)
    assert line["text"].startswith(line["keyword"], line["start"])


def test_all_suggestions_leave_the_sample_out(laws, tmp_path):
    load_sample()
    call_command("suggest_delegations", "--out", tmp_path / "out")
    assert {json.loads(line)["source"][:3] for line in (tmp_path / "out").read_text().splitlines()} == {"598"}


@pytest.mark.parametrize(("name", "start"), [("a.jsonl", b'{"source"'), ("a.CSV", b"\xef\xbb\xbf"), ("a.xlsx", b"PK")])
def test_gold_goes_in_and_comes_out_in_the_format_of_the_files_name(laws, tmp_path, name, start):
    (tmp_path / "gold").write_bytes(json_lines(gold_line()))
    call_command("import_gold", "delegation", tmp_path / "gold")
    call_command("export_gold", "delegation", "--out", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["import_gold", "delegation", "missing.jsonl"], "missing.jsonl: No such file"),
        (["export_gold", "delegation", "--out", "missing/gold.csv"], "folder does not exist"),
        (["export_gold", "delegation", "--format", "pdf"], "jsonl, csv, xlsx"),
        (["export_gold", "delegation", "--law", "星空環境保全法"], "no law with the id"),
        (["add_user", "aoki"], "already exists"),
        (["serve", "--port", "70000"], "Choose another with --port"),
    ],
)
def test_a_mistake_gets_a_message(aoki, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command(*arguments)


def test_an_added_user_can_sign_in_and_is_no_admin(db, capsys):
    call_command("add_user", "青木")
    assert authenticate(username="青木", password=capsys.readouterr().out.split()[-1]).is_staff is False


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    def chunks():
        yield b"half"
        raise OSError("No space left")

    (tmp_path / "gold").write_text("earlier")
    with pytest.raises(OSError, match="No space"):
        write_file(tmp_path / "gold", chunks())
    assert [path.read_text() for path in tmp_path.glob("*gold*")] == ["earlier"]


def test_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out
