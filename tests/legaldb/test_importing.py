from datetime import date
from io import StringIO
from itertools import permutations

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotator.models import Job
from legaldb import search_index
from legaldb.importing import catch_up, import_laws, remove_laws
from legaldb.models import Law, Provision, Version
from legaldb.search import search
from legaldb.store import find_passage
from tests.legaldb.builders import ACT, ORDER, RULE, article, law, stored, supplement, write

pytestmark = pytest.mark.django_db


def text(law_id=ACT):
    return find_passage(f"{law_id}#a1-p1").provision.text


def unnamed(folder, wording, **parts):
    path = folder / "法令.xml"
    path.write_text(law(article(1, wording), **parts), encoding="utf-8")
    return path


def test_importing_again_changes_nothing(tmp_path):
    paths = [write(tmp_path, ACT, article(1, "政令で定める。")), write(tmp_path, ORDER, article(1, "法第一条の数"))]
    assert import_laws(paths).imported == 2
    before = stored()
    paths[0].write_bytes(paths[0].read_bytes().replace(b"\n", b"\r\n"))
    report = import_laws([*paths, unnamed(tmp_path, "政令で定める。")])
    assert (report.imported, report.unchanged, report.changed, report.notes) == (0, 3, False, [])
    assert stored() == before


@pytest.mark.parametrize("days", list(permutations(["20100401", "20200401", "29990401"])))
def test_the_version_in_force_is_used_whatever_came_last(tmp_path, days):
    for day in days:
        import_laws([write(tmp_path, ACT, article(1, day), day)])
    assert (text(), Version.objects.count()) == ("20200401", 3)


def test_the_earliest_version_is_used_until_a_later_one_comes_into_force(tmp_path, monkeypatch):
    paths = [write(tmp_path, ACT, article(1, word), day) for word, day in [("彗星", "29990401"), ("流星", "29980401")]]
    import_laws(paths)
    assert (text(), search("彗星")) == ("流星", [])
    monkeypatch.setattr(timezone, "localdate", lambda: date(2999, 4, 1))
    assert import_laws(paths).changed
    assert (text(), search("流星"), len(search("彗星"))) == ("彗星", [], 1)


def test_of_one_days_amendments_the_last_wins_even_if_it_restores_the_first(tmp_path):
    for serial, wording in enumerate("甲乙甲", 1):
        import_laws([write(tmp_path, ACT, article(1, wording), amender=f"502AC000000000{serial}")])
    assert text() == "甲"


def test_a_corrected_file_replaces_the_text(tmp_path):
    for wording in "誤正":
        import_laws([write(tmp_path, ACT, article(1, wording))])
    assert text() == "正"


def test_a_lower_case_id_is_stored_in_upper_case(tmp_path):
    import_laws([write(tmp_path, RULE.lower(), article(1, "甲"))])
    assert Law.objects.get().id == find_passage(RULE.lower()).law_id == RULE


def test_an_id_is_worked_out_from_the_number_and_said_so(tmp_path):
    (note,) = import_laws([unnamed(tmp_path, "甲")]).notes
    assert f"{ACT} was worked out" in str(note)
    assert text() == "甲"


def test_undated_texts_are_ordered_by_their_last_amendment(tmp_path):
    number = "平成元年法律第九百号"
    amended = supplement("", "平成五年四月一日法律第一号")
    import_laws([unnamed(tmp_path, "新", number=number, after=amended)])
    import_laws([unnamed(tmp_path, "旧", number=number)])
    assert text("401AC0000000900") == "新"


def test_a_wrongly_guessed_id_gives_way_to_the_true_one(tmp_path):
    import_laws([unnamed(tmp_path, "甲"), write(tmp_path, ORDER, article(1, "法第一条の数"))])
    import_laws([write(tmp_path, "590AC1000000001", article(1, "甲"))])
    assert find_passage(ACT) is None
    assert {citation.cited for citation in Law.objects.get(id=ORDER).citations.all()} == {"590AC1000000001"}


def test_joining_a_law_of_another_title_by_number_is_said(tmp_path):
    import_laws([write(tmp_path, ACT, article(1, "甲"))])
    (note,) = import_laws([unnamed(tmp_path, "乙", title="夜空保全法")]).notes
    assert "as a version of 星空保全法" in str(note)


def test_a_file_whose_id_cannot_be_known_is_refused(tmp_path):
    (problem,) = import_laws([unnamed(tmp_path, "甲", number="令和九十年星空会議決定")]).problems
    assert "name it <law id>.xml" in str(problem)
    assert not Law.objects.exists()


def test_a_removed_law_leaves_nothing(tmp_path):
    import_laws([write(tmp_path, ACT, article(1, "彗星"))])
    remove_laws([ACT])
    assert (search("彗星"), Provision.objects.count()) == ([], 0)
    assert catch_up()
    assert search_index.with_words(["彗星"], [], 10) == []


def test_a_lost_search_index_is_rebuilt(tmp_path, settings):
    import_laws([write(tmp_path, ACT, article(1, "彗星"))])
    settings.DATA_DIR = tmp_path / "restored"
    assert catch_up()
    assert [passage.address for passage in search("彗星")] == [f"{ACT}#a1-p1"]


def test_the_command_names_a_broken_file_with_its_line_and_goes_on(tmp_path):
    broken = write(tmp_path / "in", ACT, "<Article>")
    write(tmp_path / "in", ORDER, article(1, "甲"))
    out, err = StringIO(), StringIO()
    with pytest.raises(CommandError, match="1 could not be imported"):
        call_command("import_laws", tmp_path / "in", stdout=out, stderr=err)
    assert f"{broken}: line 6: not well-formed XML" in err.getvalue()
    assert "1 imported, 0 unchanged, 1 failed." in out.getvalue()
    assert [stored_law.id for stored_law in Law.objects.all()] == [ORDER]


def test_finishing_an_interrupted_import_asks_for_pre_annotation(tmp_path):
    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    path = write(tmp_path, ACT, article(1, "甲"))
    with pytest.raises(KeyboardInterrupt):
        import_laws([path], interrupt)
    call_command("import_laws", path, stdout=StringIO())
    assert (text(), Job.objects.count()) == ("甲", 1)
