import pytest
from hypothesis import given
from hypothesis import strategies as st

from legaldb.citations import Catalogue, find_citations
from legaldb.egov_xml import read_law
from legaldb.values import Basis, Document
from tests.legaldb.builders import article, law, paragraph, supplement

CATALOGUE = Catalogue(
    {"星空保全法": "ACT", "星空保全法施行令": "ORDER", "星空保全法施行規則": "OWN", "月光法": "MOON"}
    | {"流星の観測に関する法律": "METEOR"},
    {"590法律1": "ACT", "590政令2": "ORDER", "590法律7": "MOON"},
)


def analyse(main, title="星空保全法施行規則", **parts):
    document = Document("OWN", title, "", read_law(law(main, title=title, **parts).encode()).provisions)
    return document, *find_citations(document, CATALOGUE)


def cited(main, **parts):
    return [
        c.cited + (f"#{c.path}" if c.path else "") + (f"..{c.through}" if c.through else "") + c.detail
        for c in analyse(main, **parts)[1]
        if c.position
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("法第二十四条の三第六項第二号の二", "ACT#a24_3-p6-i2_2"),
        ("令第一条第二号イ", "ORDER#a1-p1-i2イ"),
        ("法第一条第二項ただし書", "ACT#a1-p2ただし書"),
        ("法附則第三条", "ACT#s0-a3"),
        ("法附則第三項", "ACT#s0-p3"),
        ("法第五条の一部", "ACT#a5"),
        ("法第一条第一項及び第三項並びに第二条", "ACT#a1-p1 ACT#a1-p3 ACT#a2"),
        ("法第三条から第八条まで及び第十条", "ACT#a3..a8 ACT#a10"),
        ("法第五条（第二項を除く。）及び第六条", "ACT#a5 ACT#a5-p2 ACT#a6"),
        ("法第五条（第九条において準用する場合を含む。）", "ACT#a5"),
        ("法第一条の届出は、第二条の例による。", "ACT#a1"),
        ("法第一条第二項の者は、同項第三号及び同条第四項", "ACT#a1-p2 ACT#a1-p2-i3 ACT#a1-p4"),
        ("第三条の者は、同条第二項及び前条第一項", ""),
        ("この省令第三条", ""),
        ("月光法（令和九十年法律第七号）第二条の者は、同法第三条", "MOON#a2 MOON#a3"),
        ("月光法（令和九十年法律第七号。以下「月法」という。）の者は、月法第三条", "MOON MOON#a3"),
        ("月明法（令和九十年法律第七号）第二条及び月明法第三条", "MOON#a2 MOON#a3"),
        ("流星の観測に関する法律第二条", "METEOR#a2"),
        ("その他月光法第二条", "MOON#a2"),
        ("第二条の表法第三条", "ACT#a3"),
        ("満月光法第二条", "満月光法#a2"),
        ("日食法（令和九十年法律第九号）第二条", "590法律9#a2"),
        ("改正前の月光法第二条", "旧月光法#a2"),
        ("改正前の法第二条", "旧法#a2"),
        ("改正後の法第二条", "ACT#a2"),
        ("沖縄の月光法第二条", "沖縄の月光法#a2"),
        ("月光法（千九百六十年立法第五号。以下「沖縄法」という。）", "沖縄の月光法"),
        ("令和九十年法律第七号附則第三条", "MOON#s0-a3"),
        ("令和九十年法律第七号第三条", "MOON#a3"),
        ("月光法第三号様式及び月光法第四号の二様式", ""),
        ("必要な措置（以下「保全措置」という。）", ""),
        ("法第五条において準用する月光法第九十条及び第九十一条", "ACT#a5 MOON#a90 MOON#a91"),
        ("法第五条において準用する月光法第九十条、第六条及び第七条", "ACT#a5 MOON#a90 ACT#a6 ACT#a7"),
        ("第五条において準用する月光法第九十条及び第六条", "MOON#a90"),
        ("法第五条において準用する月光法第一条及び第六条において準用する同法第二条", "ACT#a5 MOON#a1 ACT#a6 MOON#a2"),
        ("月光法第一条の者は、法第二条及び同法第三条", "MOON#a1 ACT#a2 MOON#a3"),
        ("法第二条の者は、同法第三条", "ACT#a2 ACT#a3"),
    ],
)
def test_citations(text, expected):
    assert cited(article(1, text)) == expected.split()


def test_a_citation_spans_the_name_and_the_locator():
    text = "届出は、月光法（令和九十年法律第七号）第二条第一項による。"
    citation = analyse(article(1, text))[1][-1]
    assert text[citation.start : citation.end] == "月光法（令和九十年法律第七号）第二条第一項"


def test_a_short_name_defined_in_a_supplement_ends_with_it():
    first = supplement(paragraph(1, "月光法（以下「新法」という。）第一条") + paragraph(2, "新法第二条"))
    second = supplement(paragraph(1, "新法第三条"), "令和九十一年環境省令第一号")
    assert cited("", after=first + second) == ["MOON#a1", "MOON#a2", "ACT#a3"]


def test_what_a_law_rests_on():
    enactment = "<EnactStatement>月光法（令和九十年法律第七号）第二条の規定に基づき定める。</EnactStatement>"
    main = article(1, "星空保全法（以下「法」という。）第一条の環境省令で定める数は、法第二条の数とする。")
    assert sorted(analyse(main, before=enactment)[2]) == [
        Basis("ACT", by_title=True, by_enactment=False, by_alias=True, citations=3, answers=1),
        Basis("MOON", by_title=False, by_enactment=True, by_alias=False, citations=1, answers=0),
    ]


def test_an_empty_catalogue_and_a_title_of_one_character():
    document = Document("OWN", "法", "", read_law(law(article(1, "月光法第二条"), title="法").encode()).provisions)
    assert [c.cited for c in find_citations(document, Catalogue({}, {}))[0]] == ["月光法"]


PIECES = (
    "法 令 月光法 同法 同条 同項 前条 附則 第一条 第二項 第三号 の二 から まで 及び 、 。 （ ） イ 改正前の この "
    "（令和九十年法律第七号） 令和九十年法律 （以下「法」という。） に関する法律 第一条中"
)


@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=25).map("".join), min_size=1, max_size=3))
def test_spans_stay_inside_their_text(texts):
    document, citations, bases = analyse(article(1, *texts))
    assert all(0 <= c.start < c.end <= len(document.provisions[c.position].text) for c in citations)
    assert sum(basis.citations for basis in bases) == len(citations)
    assert "OWN" not in {c.cited for c in citations}
