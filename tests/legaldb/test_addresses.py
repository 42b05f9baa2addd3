import pytest
from hypothesis import given
from hypothesis import strategies as st

from legaldb import addresses
from legaldb.law_numbers import instrument_class, parse_law_key, parse_law_number
from legaldb.numerals import to_int, to_num, to_printed


def test_split_and_join():
    assert addresses.split(" 590ac0000000001#s507_AC74-a1 ") == ("590AC0000000001", "s507_AC74-a1")
    assert [addresses.join("X", path) for path in ("", "a1")] == ["X", "X#a1"]
    assert [addresses.parent(path) for path in ("a1-p2-i3", "a1")] == ["a1-p2", ""]


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [("", "a1", True), ("a1", "a1", True), ("a1", "a1-p2", True), ("a1", "a10", False), ("a1", "a1_2", False)],
)
def test_contains(outer, inner, expected):
    assert addresses.contains(outer, inner) is expected


@pytest.mark.parametrize(
    ("merged", "inside", "outside"),
    [
        ("a5:10", ["a5", "a7_2", "a10", "a6-p1"], ["a4", "a10_2", "a50", "p6", "s0-a6"]),
        ("a1-p1-i2:3", ["a1-p1-i3"], ["a2-p1-i3", "a1-p1", "a2"]),
    ],
)
def test_what_a_deleted_range_covers(merged, inside, outside):
    assert [path for path in inside + outside if addresses.covers(merged, path)] == inside


@pytest.mark.parametrize(("numeral", "n"), [("百二十三", 123), ("一二〇", 120), ("１２", 12), ("元", 1), ("十十", 0)])
def test_numerals(numeral, n):
    assert to_int(numeral) == n


@given(st.lists(st.integers(1, 9999), min_size=1, max_size=3))
def test_a_printed_number_reads_back(parts):
    num = "_".join(map(str, parts))
    assert to_num(to_printed(num, "条")) == num


@pytest.mark.parametrize(
    ("number", "key", "law_id"),
    [
        ("令和元年法律第七十四号", "501法律74", "501AC0000000074"),
        ("令和１年６月２０日法律第７４号", "501法律74", "501AC0000000074"),
        ("昭和六十年政令第五号", "360政令5", "360CO0000000005"),
        ("昭和六十年運輸省令第五号", "360運輸省令5", "360M50000800005"),
        ("平成三十年文部科学省・環境省令第一号", "430文部科学省・環境省令1", "430M60001080001"),
        ("平成三十年文部科学省令・環境省令第一号", "430文部科学省・環境省令1", "430M60001080001"),
        ("平成三十年人事院規則九―一七", "430人事院規則9_17", None),
    ],
)
def test_law_numbers(number, key, law_id):
    parsed = parse_law_number(number)
    assert (parsed.key, parsed.likely_id(), parse_law_key(key).key) == (key, law_id, key)


@pytest.mark.parametrize("text", ["", "星空保全法", "令和七年二月三十日法律第一号", "令和九九九九九年法律第一号"])
def test_what_is_no_law_number(text):
    assert parse_law_number(text) is None


def test_instrument_classes():
    ids = ["321CONSTITUTION", "590AC0000000001", "590CO0000000002", "132IO0000000001", "590M60001000003"]
    assert list(map(instrument_class, ids)) == ["act", "act", "cabinet", "cabinet", "ministerial"]
