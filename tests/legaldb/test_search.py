import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from legaldb import search_index
from legaldb.importing import import_laws
from legaldb.search import search
from legaldb.store import passages_by_id
from tests.legaldb.builders import ACT, ORDER, RULE, appendix, article, item, paragraph, supplement, write

LONGER, STAFF, STAFF_89, EXTRACT = "590AC0000000009", "590RJNJ09008000", "590RJNJ09089000", "590AC0000000010"


@pytest.fixture(autouse=True)
def library(db, tmp_path):
    main = (
        article(1, "彗星を観測する。", caption="（目的）")
        + article(2, "定義", "用語", more=item(3, "望遠鏡") + item("3_2", "ＬＥＤ照明"))
        + article("2_2", "面積は５㎡とし、等級はⅡとする。", more=item(1, "破<Ruby>綻<Rt>たん</Rt></Ruby>"))
        + article("5:7", "削除")
        + article(8, "観光と光害")
    )
    captioned = paragraph(2, "従前の例").replace("<ParagraphNum/>", "<ParagraphCaption>（経過措置）</ParagraphCaption>")
    after = supplement(paragraph(1, "彗星") + captioned) + appendix("別表第一") + appendix("別表第二（一）")
    write(tmp_path, ACT, main, after=after + appendix("第三号様式　届出書", "AppdxStyle"))
    write(tmp_path, ORDER, article(1, "望遠鏡の口径"))
    write(tmp_path, RULE, article(1, "望遠鏡の届出"))
    write(tmp_path, LONGER, article(1, "甲"), title="離島星空保全法", number="令和九十年法律第九号")
    write(tmp_path, EXTRACT, article(1, "甲"), title="月光の保護に関する法律　抄", number="令和九十年法律第十号")
    write(tmp_path, STAFF, article(1, "甲"), title="人事院規則九―八（夜勤）", number="令和九十年人事院規則九―八")
    write(tmp_path, STAFF_89, article(1, "甲"), title="人事院規則九―八九（旅）", number="令和九十年人事院規則九―八九")
    import_laws([tmp_path])


def found(query, **options):
    return [passage.address.removeprefix(ACT + "#") for passage in search(query, **options)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("星空保全法", ACT),
        ("星空保全法第一条", "a1"),
        ("星空保全法　２条　２項", "a2-p2"),
        ("星空保全法2条2項3号の2", "a2-p2-i3_2"),
        ("星空保全法2条2項3の2号", "a2-p2-i3_2"),
        ("星空保全法第2条第2項第3号ロ(1)", "a2-p2-i3"),
        ("星空保全法2条の2第1号", "a2_2-p1-i1"),
        ("星空保全法2-2条", "a2_2"),
        ("星空保全法 2の2", "a2_2"),
        ("星空保全法§8", "a8"),
        ("「星空保全法第八条」", "a8"),
        ("星空保全法第八条の規定により", "a8"),
        ("星空保全法6条", "a5:7"),
        ("星空保全法6条1項", "a5:7"),
        ("星空保全法附則2項", "s0-p2"),
        ("星空保全法 別表1", "t1"),
        ("星空保全法別表第二", "t2.1"),
        ("星空保全法別表第二（一）", "t2.1"),
        ("星空保全法別記第三号様式", "f3"),
        ("星空保全法様式第3号", "f3"),
        ("星空保全法（令和九十年法律第一号）第八条", "a8"),
        ("令和90年法律第1号", ACT),
        ("令和九十年法律第一号第8条", "a8"),
        ("令90法1", ACT),
        ("星保法8条", "a8"),
        ("月光保護法", EXTRACT),
        ("月光の保護に関する法律1条", f"{EXTRACT}#a1"),
        ("人事院規則9-8", STAFF),
        ("人事院規則九―八第1条", f"{STAFF}#a1"),
        (f"{ACT.lower()}#a2-p2", "a2-p2"),
        (f"https://laws.e-gov.go.jp/law/{ACT}/20200401_000000000000000", ACT),
    ],
)
def test_citations_as_people_type_them(query, first):
    assert found(query)[:1] == [first]


def test_a_list_gives_each_entry_and_a_range_both_ends():
    assert found("星空保全法2条1項、2項及び8条") == ["a2-p1", "a2-p2", "a8"]
    assert found("星空保全法第二条から第八条まで") == ["a2", "a8"]


@pytest.mark.parametrize(
    ("query", "law_id"), [("1条", RULE), ("法1条", ACT), ("令1条", ORDER), ("施行令1条", ORDER), ("規則1条", RULE)]
)
def test_short_names_mean_the_laws_at_hand(query, law_id):
    assert search(query, near=[RULE, ORDER, ACT])[0].address == f"{law_id}#a1"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("彗星", ["a1-p1", "s0-p1"]),
        ("彗星　観測", ["a1-p1"]),
        ("綻", ["a2_2-p1-i1"]),
        ("彗星 測", ["a1-p1"]),
        ("破綻", ["a2_2-p1-i1"]),
        ("たん", []),
        ("led", ["a2-p2-i3_2"]),
        ("５㎡", ["a2_2-p1"]),
        ("等級はⅡ", ["a2_2-p1"]),
        ("目的", ["a1-p1"]),
        ("経過措置", ["s0-p2"]),
        ("届出書", ["f3"]),
        ("観光害", []),
        ("星空保全法99条", []),
        (" \0", []),
    ],
)
def test_words(query, expected):
    assert found(query) == expected


def test_a_named_or_nearby_law_comes_first():
    assert found("星空保全法施行令 望遠鏡")[0] == f"{ORDER}#a1-p1"
    assert found("望遠鏡", near=[RULE])[0] == f"{RULE}#a1-p1"
    assert len(found("望遠鏡", limit=2)) == 2


def test_an_extract_is_cited_without_its_mark():
    assert search(f"{EXTRACT}#a1")[0].citation == "月光の保護に関する法律第一条"


def test_similar_text_within_a_class_of_law():
    ids = search_index.similar("大きな望遠鏡", ["real", "class:cabinet"], 5)
    assert [passage.address for passage in passages_by_id(ids)] == [f"{ORDER}#a1-p1"]


PIECES = [*"法令条項号の第一1-#%_\\\"'(（ 、\0\ud800", "星空保全法", "附則", "別表", "令和", "年", "人事院規則", ACT]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join))
def test_any_query_gives_distinct_passages_within_the_limit(query):
    addresses = found(query, near=[ACT], limit=3)
    assert len(set(addresses)) == len(addresses) <= 3
