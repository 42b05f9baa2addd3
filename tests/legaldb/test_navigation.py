import pytest

from legaldb.importing import import_laws
from legaldb.navigation import as_target, between, step
from legaldb.store import find_passage, find_passages, passages_by_id
from tests.legaldb.builders import ACT, ORDER, article, division, item, paragraph, supplement, write


@pytest.fixture(autouse=True)
def act(db, tmp_path):
    first = article(1, "甲") + article(2, "乙", "丙", more=item(1, "丁") + item(2, "戊"))
    second = article(3, "削除") + article(4, "己", more=item(1, "庚"))
    main = division("Chapter", 1, "第一章", first) + division("Chapter", 2, "第二章", second)
    write(tmp_path, ACT, main, after=supplement(paragraph(1, "辛")))
    write(tmp_path, ORDER, article(1, "甲") + article(2, "乙"))
    import_laws([tmp_path])


def at(path, law_id=ACT):
    return find_passage(f"{law_id}#{path}")


@pytest.mark.parametrize(("path", "target"), [("a1-p1", "a1"), ("a4-p1", "a4"), ("a2-p1", "a2-p1"), ("s0-p1", "s0-p1")])
def test_only_an_articles_sole_paragraph_is_the_article(path, target):
    assert as_target(at(path)).provision.path == target


@pytest.mark.parametrize(
    ("path", "move", "expected"),
    [
        ("a2-p2-i1", "wider", "a2-p2"),
        ("a4-p1-i1", "wider", "a4"),
        ("a2", "wider", ""),
        ("", "wider", None),
        ("", "narrower", "a1"),
        ("a2", "narrower", "a2-p1"),
        ("a4", "narrower", "a4-p1-i1"),
        ("a1", "narrower", None),
        ("s0", "narrower", "s0-p1"),
        ("a2", "next", "a3"),
        ("a4", "next", None),
        ("a2-p2", "previous", "a2-p1"),
        ("a1", "previous", None),
    ],
)
def test_steps(path, move, expected):
    reached = step(at(path), move)
    assert (reached and reached.provision.path) == expected


def test_narrowing_retraces_the_way_up():
    reached = [step(at(path), "narrower", f"{ACT}#a2-p2-i2").provision.path for path in ("", "a2", "a2-p2")]
    assert reached == ["a2", "a2-p2", "a2-p2-i2"]


@pytest.mark.parametrize(
    ("first", "last", "run"),
    [
        ("a1", "a4", "a1 a2 a4"),
        ("a4", "a2-p2-i1", "a2 a4"),
        ("a2-p1", "a2-p2-i2", "a2-p1 a2-p2"),
        ("a1", "s0-p1", ""),
    ],
)
def test_a_run_skips_deleted_articles(first, last, run):
    assert [passage.provision.path for passage in between(at(first), at(last), 10)] == run.split()


def test_no_run_crosses_laws():
    assert between(at("a1"), at("a2", ORDER), 10) == []


def test_addresses_are_answered_as_given_and_unknown_ones_left_out():
    given = f"{ACT.lower()}#a2-p2"
    found = find_passages([given, f"{ACT}#a9", "nonsense", "\0"])
    assert {address: passage.citation for address, passage in found.items()} == {given: "星空保全法第二条第二項"}


def test_an_amendment_changes_only_the_digests_of_what_it_rewords(tmp_path):
    before = [at(path, ORDER) for path in ("", "a1", "a2")]
    digests = [passage.digest() for passage in before]
    import_laws([write(tmp_path, ORDER, article(1, "甲") + article(2, "改"), "20210401")])
    after = [at(path, ORDER).digest() for path in ("", "a1", "a2")]
    assert [old == new for old, new in zip(digests, after, strict=True)] == [True, True, False]
    assert passages_by_id([passage.id for passage in before]) == []
