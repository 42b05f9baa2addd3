import pytest
from hypothesis import given
from hypothesis import strategies as st

from legaldb import egov_xml
from legaldb.egov_xml import read_law
from legaldb.values import InputError
from tests.legaldb.builders import (
    appendix,
    article,
    division,
    item,
    law,
    paragraph,
    read,
    sentence,
    supplement,
    table,
)


def test_parts_keep_their_articles_and_chapter_numbers_may_restart():
    parts = (division("Part", n, f"編{n}", division("Chapter", 1, "第一章　通則", article(n, "本文"))) for n in (1, 2))
    found = read(law("".join(parts)))
    assert list(found) == ["", "h1", "h1.1", "a1", "a1-p1", "h2", "h2.1", "a2", "a2-p1"]
    assert [provision.size for provision in found.values()] == [8, 3, 2, 1, 0, 3, 2, 1, 0]
    assert found["h2.1"].number == "第一章　通則"


def test_a_division_may_stand_directly_under_a_section():
    found = read(law(division("Section", 1, "第一節", division("Division", 2, "第二目　雑則", article(1, "本文")))))
    assert (found["h1.2"].number, found["a1-p1"].text) == ("第二目　雑則", "本文")


def test_supplementary_articles_are_not_main_articles():
    later = supplement(article(100, "改正"), "令和七年六月二〇日法律第七四号")
    found = read(law(article(1, "本則"), supplement(article(100, "制定")) + later))
    assert "a100" not in found
    assert (found["s0-a100-p1"].text, found["s507_AC74-a100-p1"].text) == ("制定", "改正")
    assert found["s0-a100-p1"].label == "附則第百条"


@pytest.mark.parametrize(
    "amender", ["令和七年六月二〇日法律第七四号", "令和七年法律第七十四号", "令和７年法律第７４号"]
)
def test_a_supplement_keeps_its_key_however_it_is_spelled_or_placed(amender):
    earlier = supplement(paragraph(1, "前"), "令和六年政令第一号")
    assert read(law("", earlier + supplement(paragraph(1, "後"), amender)))["s507_AC74-p1"].text == "後"


def test_a_law_without_articles():
    found = read(law(paragraph(1, "甲") + paragraph(2, "乙", item(1, "丙"))))
    assert [(path, p.label, p.text) for path, p in found.items() if path] == [
        ("p1", "第一項", "甲"),
        ("p2", "第二項", "乙"),
        ("p2-i1", "第二項第一号", "丙"),
    ]


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("a70_6", "第七十条の六"),
        ("a70_6-p1", "第七十条の六"),
        ("a70_6-p1-i8_2", "第七十条の六第八号の二"),
        ("a42_12_4-p2", "第四十二条の十二の四第二項"),
        ("a534:535", "第五百三十四条から第五百三十五条まで"),
    ],
)
def test_branch_numbers_and_deleted_ranges(path, label):
    main = article("70_6", "甲", more=item("8_2", "乙")) + article("42_12_4", "丙", "丁") + article("534:535", "削除")
    assert read(law(main))[path].label == label


def test_a_repeated_number_keeps_both_texts():
    found = read(law(article(1, "先") + article(1, "後", more=item(1, "甲") + item(1, "乙"))))
    assert {path: p.text for path, p in found.items() if "-" in path} == {
        "a1-p1": "先",
        "a1~2-p1": "後",
        "a1~2-p1-i1": "甲",
        "a1~2-p1-i1~2": "乙",
    }


@pytest.mark.parametrize(("num", "path"), [("", "p1"), ("1-2", "p1_2"), (" 3 ", "p3"), ("1#2", "p1_2")])
def test_an_odd_num_cannot_break_an_address(num, path):
    assert list(read(law(paragraph(num, "甲")))) == ["", path]


def test_columns_and_subitems_do_not_run_together():
    subitems = ""
    for depth in range(10, 0, -1):
        tag = f"Subitem{depth}"
        own = f"<{tag}Title>{depth}</{tag}Title><{tag}Sentence>{sentence('細目')}</{tag}Sentence>"
        subitems = f"<{tag}>{own}{subitems}</{tag}>"
    columns = f"<Column>{sentence('星')}</Column><Column>{sentence('光る物をいう。')}</Column>"
    xml = f'<Item Num="8"><ItemTitle>八</ItemTitle><ItemSentence>{columns}</ItemSentence>{subitems}</Item>'
    found = read(law(article(2, "定義", more=xml)))["a2-p1-i8"]
    assert found.number == "八"
    assert found.text.split("\n") == ["星　光る物をいう。", *(f"{depth}　細目" for depth in range(1, 11))]


@pytest.mark.parametrize(
    ("more", "text"),
    [
        (table([sentence("一等"), sentence("五円")], ["", sentence("十円")]), "一等\t五円\n\t十円"),
        ("".join(f"<List><ListSentence>{sentence(text)}</ListSentence></List>" for text in "甲乙"), "甲\n乙"),
        ('<FigStruct><Fig src="./pict/1.jpg"/></FigStruct>', "〔図〕"),
        (f"<Remarks><RemarksLabel>備考</RemarksLabel>{sentence('注')}</Remarks>", "備考　注"),
    ],
)
def test_what_stands_directly_under_a_paragraph(more, text):
    assert read(law(article(1, "次による。", more=more)))["a1-p1"].text == "次による。\n" + text


def test_ruby_keeps_its_base_in_place_and_drops_its_reading():
    ruby = "破<Ruby>綻<Rt>たん</Rt></Ruby>処理"
    found = read(law(article(1, ruby + "をする。", caption=f"（{ruby}）"), title=ruby + "法"))
    assert (found[""].text, found["a1"].heading) == ("破綻処理法", "（破綻処理）")
    assert found["a1-p1"].text == "破綻処理をする。"


@pytest.mark.parametrize(
    "more",
    [
        f"<AmendProvision><NewProvision>{article(9, '引用')}</NewProvision></AmendProvision>",
        f"<AmendProvision><NewProvision><LawTitle>引用</LawTitle>{article(9, '甲')}</NewProvision></AmendProvision>",
        table([article(9, "引用")]),
        *(
            sentence(f"<QuoteStruct>{quoted}</QuoteStruct>")
            for quoted in (item(9, "引用"), paragraph(9, "引用"), appendix("別表", text="引用"))
        ),
    ],
)
def test_quoted_provisions_are_text_and_not_the_laws_own(more):
    found = read(law(article(1, "次のように改める。", more=more)))
    assert list(found) == ["", "a1", "a1-p1"]
    assert "引用" in found["a1-p1"].text


def test_enacting_clause_and_preamble_are_kept_and_the_contents_are_not():
    before = "<EnactStatement>制定する。</EnactStatement><TOC><TOCLabel>目次</TOCLabel></TOC>"
    found = read(law(article(1, "本文"), before=before + f"<Preamble>{paragraph(1, '星を仰ぐ。')}</Preamble>"))
    assert (found[""].text, found["preamble"].text) == ("星空保全法\n制定する。", "星を仰ぐ。")


def test_text_between_the_articles_is_kept():
    chapter = division("Chapter", 1, "第一章", sentence("章の注") + article(1, "本文"))
    found = read(law(sentence("本則の注") + chapter, supplement(sentence("附則の注")), "<Subject>件名</Subject>"))
    assert [found[path].text for path in ("", "h1", "s0")] == ["星空保全法\n件名\n本則の注", "章の注", "附則の注"]


@pytest.mark.parametrize(
    ("tag", "title", "path", "label"),
    [
        ("AppdxTable", "別表", "t", "別表"),
        ("AppdxTable", "別表（第三条関係）", "t", "別表"),
        ("AppdxTable", "別表第一の二　一覧（第三条関係）", "t1_2", "別表第一の二"),
        ("AppdxTable", "別表六の二（三）　明細書", "t6_2.3", "別表六の二（三）"),
        ("AppdxTable", "別表六（二）付表四　明細書", "t6.2.t4", "別表六（二）付表四"),
        ("AppdxTable", "別表第八その五", "t8.5", "別表第八その五"),
        ("AppdxTable", "別表丙号", "t.3", "別表丙号"),
        ("AppdxStyle", "様式第３号の２", "f3_2", "様式第３号の２"),
        ("AppdxStyle", "第十六号の六様式", "f16_6", "第十六号の六様式"),
        ("AppdxStyle", "別記　様式第七号", "f7", "別記　様式第七号"),
        ("AppdxStyle", "様式第４のロ", "f4.2", "様式第４のロ"),
        ("AppdxStyle", "第二十号様式（裏）", "f20.r", "第二十号様式（裏）"),
        ("AppdxStyle", "様式第１号（第２条関係）（第３面）", "f1.3", "様式第１号（第３面）"),
        ("AppdxStyle", "様式第４号から様式第９号まで", "f4", "様式第４号から様式第９号まで"),
        ("AppdxFormat", "第４号書式〔第９条〕", "f4", "第４号書式"),
        ("AppdxNote", "別記第一", "n1", "別記第一"),
        ("AppdxFig", "別図第二", "g2", "別図第二"),
    ],
)
def test_an_appendix_is_addressed_by_its_printed_number(tag, title, path, label):
    found = read(law("", appendix(title, tag)))[path]
    assert (found.number, found.label, found.text) == (title, label, "中身")


def test_an_appendix_of_a_supplement():
    found = read(law("", supplement(appendix("附則別表第一", "SupplProvisionAppdxTable"))))
    assert found["s0-t1"].text == "中身"


PLAIN = law(article(1, "甲及び乙", more=item(1, "丙")))


@pytest.mark.parametrize(
    "xml",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("UTF-8", "Shift_JIS").encode("shift_jis"),
        PLAIN.replace("UTF-8", "EUC-JP").encode("euc_jp"),
        PLAIN.replace("UTF-8", "UTF-16").encode("utf-16"),
        PLAIN.partition("\n")[2].encode(),
        PLAIN.replace("><", ">\r\n\t  <").replace("甲及び乙", "\r\n  甲及び\r\n  乙\r\n").encode(),
        PLAIN.replace("甲及び", "<![CDATA[甲]]><!-- 注 -->&#x53CA;び").encode(),
        f"<law_data_response><law_full_text>{PLAIN.partition('?>')[2]}</law_full_text></law_data_response>".encode(),
    ],
    ids=["bom", "crlf", "shift_jis", "euc", "utf16", "undeclared", "indented", "cdata", "api"],
)
def test_every_spelling_of_one_document_reads_the_same(xml):
    assert read_law(xml) == read_law(PLAIN.encode())


LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10 if n else "ha"}">' for n in range(10))


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (b"", "line 1: not well-formed"),
        (PLAIN.replace("</Item>", "").encode(), "line 6: not well-formed"),
        (PLAIN.encode("shift_jis"), "save it as UTF-8"),
        (b"<html/>", "the root element is <html>"),
        (b"\n<Law><LawBody/></Law>", "line 2: <Law> has no <LawBody> with a <MainProvision>"),
        (law("", title="", number="").encode(), "neither <LawTitle> nor <LawNum>"),
        (PLAIN.replace("<Law>", '<!DOCTYPE Law [<!ENTITY e "x">]><Law>').replace("甲", "&e;").encode(), "DOCTYPE"),
        (PLAIN.replace("<Law>", f"<!DOCTYPE Law [{LAUGHS}]><Law>").replace("甲", "&e9;").encode(), "(?i)entit"),
        (law(paragraph(1, "<Line>" * 3000 + "</Line>" * 3000)).encode(), "not well-formed"),
    ],
    ids=["empty", "unclosed", "encoding", "root", "body", "title", "entity", "laughs", "deep"],
)
def test_bad_xml_is_refused_with_its_cause(xml, message):
    with pytest.raises(InputError, match=message):
        read_law(xml)


def test_an_external_entity_is_not_read(tmp_path):
    (tmp_path / "note").write_text("private")
    doctype = f'<!DOCTYPE Law [<!ENTITY e SYSTEM "{(tmp_path / "note").as_uri()}">]><Law>'
    with pytest.raises(InputError, match="entities are not expanded"):
        read(PLAIN.replace("<Law>", doctype).replace("甲", "&e;"))


def test_too_many_provisions(monkeypatch):
    monkeypatch.setattr(egov_xml, "MAX_PROVISIONS", 3)
    with pytest.raises(InputError, match="more than 3 provisions"):
        read(PLAIN)


def wrapped(inside):
    tags = ["Sentence", "Column", "Line", "Sup", "Table", "TableRow", "QuoteStruct", "Subitem1", "Item", "Paragraph"]
    return st.builds(
        lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag}>", st.sampled_from(tags), st.lists(inside, max_size=3)
    )


@given(st.recursive(st.text("星空月", min_size=1, max_size=3).map(sentence), wrapped))
def test_no_text_is_lost_or_doubled_however_it_is_nested(xml):
    found = read_law(law(article(1, "", more=xml), title="法").encode()).provisions
    assert sorted(c for p in found for c in p.text if c in "星空月") == sorted(c for c in xml if c in "星空月")
    assert len({p.path for p in found}) == len(found) == found[0].size + 1


def test_cells_stay_in_their_columns_beside_merged_ones():
    rows = [
        [('rowspan="2"', "星"), ('colspan="2"', "空")],
        [("", "月"), ("", "日")],
        [("", "一"), ("", "二"), ("", "三")],
    ]
    cells = ["".join(f"<TableColumn {span}>{sentence(text)}</TableColumn>" for span, text in row) for row in rows]
    table = f"<TableStruct><Table>{''.join(f'<TableRow>{row}</TableRow>' for row in cells)}</Table></TableStruct>"
    paragraph = read_law(law(article(1, "表", more=table)).encode()).provisions[-1]
    assert paragraph.text == "表\n星\t空\t\n\t月\t日\n一\t二\t三"


def test_a_laws_only_paragraph_is_cited_apart_from_the_law():
    only = f'<Paragraph Num="1"><ParagraphNum/><ParagraphSentence>{sentence("星")}</ParagraphSentence></Paragraph>'
    assert [(p.path, p.label) for p in read_law(law(only).encode()).provisions] == [("", ""), ("p1", "本則")]
