"""A real process is killed in the middle of each stage."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.laws import ROOT
from tests.legaldb.builders import ACT, ORDER, RULE, article, write

IMPORT = """
import json, os, signal, sys
from pathlib import Path
import django
django.setup()
from django.core.management import call_command
from legaldb import importing, linking, search_index
from legaldb.models import Citation, Law, Version
from legaldb.search import search

call_command("migrate", "legaldb", verbosity=0, skip_checks=True)
importing._BATCH_BYTES = 1
folder, stage = sys.argv[1:]
if stage:
    module, name = {"read": (importing, "insert_rows"), "link": (linking, "insert_rows"),
                    "index": (search_index, "_add_law")}[stage]
    real, calls = getattr(module, name), []
    def dying(*arguments):
        calls.append(real(*arguments))
        if len(calls) == 2:
            os.kill(os.getpid(), signal.SIGKILL)
        return calls[-1]
    setattr(module, name, dying)
before = [version.provisions.count() for version in Version.objects.all()], Law.objects.count()
report = importing.import_laws([Path(folder)])
cited = sorted(Citation.objects.filter(path="a1").values_list("law", "cited"))
print(json.dumps([before, report.imported, cited, sorted(passage.law_id for passage in search("彗星"))]))
"""


@pytest.mark.parametrize(("stage", "whole"), [("read", 1), ("link", 3), ("index", 3)])
def test_a_killed_import_leaves_no_half_law_and_resumes(tmp_path, stage, whole):
    for law_id in (ACT, ORDER, RULE):
        write(tmp_path / "laws", law_id, article(1, "彗星" if law_id == ACT else "法第一条の彗星"))
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "annotator.settings",
        "ININ_DATA_DIR": str(tmp_path / "site"),
        "DATABASE_URL": "",
    }

    def run(killed_in):
        command = [sys.executable, "-c", IMPORT, tmp_path / "laws", killed_in]
        return subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, timeout=120)

    assert run(stage).returncode == -signal.SIGKILL
    before, imported, cited, found = json.loads(run("").stdout)
    assert before == [[3] * whole, whole]
    assert (imported, cited, found) == (3 - whole, [[ORDER, ACT], [RULE, ACT]], [ACT, ORDER, RULE])
