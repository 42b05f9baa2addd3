import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.delegation.instruments import Fit, fit
from ml.delegation.keywords import find_keywords, guess_kind
from tests.laws import ACT, ORDER, ORDINANCE


def marked(text, law_id):
    for start, end, kind in reversed(find_keywords(text, law_id)):
        text = f"{text[:start]}[{kind[:4]} {text[start:end]}]{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("law_id", "expected"),
    [
        (ACT, "必要な事項は、[orde 政令]で定める。"),
        (ACT, "氏名その他[orde 国土交通省令]の定める事項"),
        (ACT, "[orde 内閣府令・財務省令]で定めるところにより"),
        (ACT, "[orde 経済産業省令、環境省令]で定める書類"),
        (ACT, "給与は、[orde 人事院規則]でこれを定める。"),
        (ACT, "[orde 政令]で、その特例を定めることができる。"),
        (ACT, "手続ハ[orde 命令]ヲ以テ之ヲ定ム"),
        (ACT, "[orde 政令]（人事院の事項については、[orde 人事院規則]）で定める。"),
        (ACT, "[orde 農林水産省令]又は都道府県の[ordi 規則]で定めるもの"),
        (ACT, "[orde 政令]で定める基準に従い、[ordi 条例]で、区域を定めることができる。"),
        (ACT, "[noti 文部科学大臣の定め]る資格を有する者"),
        (ACT, "[noti 環境大臣が財務大臣と協議して定め]る額"),
        (ORDINANCE, "大臣が[noti 告示]で定める基準"),
        (ORDER, "法第五条の政令で定める者は、[orde 環境省令]で定める者とする。"),
        (ORDINANCE, "この省令は、別に[orde 省令]で定める日から施行する。"),
        (ACT, "第三条中「額」とあるのは、「額に[orde 政令]で定める率を乗じた額」とする。"),
        # Echoes, and what only looks like a delegation.
        (ACT, "前項の政令で定める基準は、必要な限度のものとする。"),
        (ACT, "当該政令で定める日"),
        (ACT, "第五条第一項（第九条において準用する場合を含む。）の環境省令で定める基準"),
        (ACT, "同号イに規定する政令で定める期間"),
        (ACT, "前項の環境大臣が定める基準"),
        (ACT, "第三条中「政令で定める額」とあるのは、「政令で定める額の半額」とする。"),
        (ACT, "定款で定める期間を定めて、命ずることができる。"),
        (ACT, "この法律に基づく命令で定める方式に違反したとき"),
        (ACT, "政令で定められた区域"),
        (ACT, "法人は、規則で定めるところにより、役員を置く。"),
        (ORDINANCE, "この省令で定める申請書"),
        (ORDER, "法第二条の規模の大きい用途で政令で定めるものは、劇場とする。"),
    ],
)
def test_keywords(law_id, expected):
    assert marked(re.sub(r"\[\w{4} |\]", "", expected), law_id) == expected


def test_only_the_new_wording_of_a_rewording_table_delegates():
    text = "次の表の中欄に掲げる字句は、下欄に掲げる字句とする。"
    text += "\n第三条\t政令で定める日\t政令で定める月\n第四条\t額\t政令で定める額"
    assert [keyword.start for keyword in find_keywords(text, ACT)] == [text.rindex("政令")]


PIECES = [
    "政令",
    "環境省令",
    "条例",
    "で定める",
    "の",
    "（",
    "）",
    "「",
    "」",
    "前項",
    "環境大臣が",
    "定める",
    "・",
    "\n",
    "\t",
    "𠮟",
    "。",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from([ACT, ORDER, ORDINANCE]))
def test_keywords_lie_in_the_text_in_order_and_apart(text, law_id):
    edges = [edge for start, end, _ in find_keywords(text, law_id) for edge in (start, end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize(
    ("words", "verdict", "kind"),
    [
        ("環境省令で定め", "", "order"),
        ("条例", "", "ordinance"),
        ("知事が定め", "", "notice"),
        ("別に", "outside", "notice"),
    ],
)
def test_the_kind_of_a_hand_marked_span(words, verdict, kind):
    assert guess_kind(words, verdict) == kind


@pytest.mark.parametrize(
    ("keyword", "law_id", "number", "expected"),
    [
        ("政令", "330CO0000000001", "昭和三十年政令第一号", Fit.EXACT),
        ("政令", "215IO0000000001", "大正十五年勅令第一号", Fit.EXACT),
        ("政令", "330M50000800001", "昭和三十年運輸省令第一号", Fit.NO),
        ("国土交通省令", "330M50000800001", "昭和三十年運輸省令第一号", Fit.SUCCESSOR),
        ("国土交通省令", "330M50000100001", "昭和三十年厚生省令第一号", Fit.OTHER_BODY),
        ("内閣府令・財務省令", "420M60000042001", "平成二十年内閣府・財務省令第一号", Fit.EXACT),
        ("内閣府令", "420M60000042001", "平成二十年内閣府・財務省令第一号", Fit.SOME_BODIES),
        ("主務省令", "330M50000100001", "昭和三十年厚生省令第一号", Fit.ANY_BODY),
        ("人事院規則", "330M50000100001", "昭和三十年厚生省令第一号", Fit.NO),
        ("命令", "330AC0000000001", "昭和三十年法律第一号", Fit.NO),
    ],
)
def test_which_laws_a_keyword_can_mean(keyword, law_id, number, expected):
    assert fit(keyword, law_id, number) == expected
