from itertools import permutations

import pytest

from legaldb.importing import catch_up, import_laws, remove_laws
from legaldb.law_numbers import SAMPLE_IDS
from legaldb.models import Basis, Citation, Law
from legaldb.search import search
from tests.laws import SAMPLE
from tests.legaldb.builders import ACT, ORDER, article, write

pytestmark = pytest.mark.django_db
LONG = "夜間における流星その他の天体の観測の推進に関する法律"


def citations(law_id=ORDER):
    return list(Citation.objects.filter(law=law_id).order_by("position", "start").values_list("cited", "path"))


def links():
    fields = ([field.attname for field in model._meta.fields[1:]] for model in (Citation, Basis))
    return [sorted(model.objects.values_list(*names)) for model, names in zip((Citation, Basis), fields, strict=True)]


@pytest.mark.parametrize(
    ("title", "wording", "before", "path"),
    [
        ("月光法", "月光法第二条", "", "a2"),
        ("月光法", "月明法（令和九十年法律第一号）第二条", "", "a2"),
        ("月光法", "その他月光法第二条", "", "a2"),
        ("月光法　抄", "月光法第二条", "", "a2"),
        (LONG, LONG + "第二条", "", "a2"),
        ("月光法", "甲", "<EnactStatement>月光法を実施するため、制定する。</EnactStatement>", ""),
    ],
)
def test_citations_are_the_same_in_either_order(tmp_path, title, wording, before, path):
    act = write(tmp_path, ACT, article(2, "甲"), title=title)
    order = write(tmp_path, ORDER, article(1, wording), title="観測手数料令", before=before)
    import_laws([act, order])
    together = links()
    assert citations() == [(ACT, path)]
    for paths in permutations([act, order]):
        remove_laws([ACT, ORDER])
        for one in paths:
            import_laws([one])
        assert links() == together


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_former_title_resolves_whenever_its_version_arrives(tmp_path, order):
    paths = [
        write(tmp_path, ACT, article(2, "甲"), "20100401", title="月明法"),
        write(tmp_path, ACT, article(2, "甲"), "20200401", title="月光法"),
        write(tmp_path, ORDER, article(1, "月明法第二条及び月光法第三条"), title="観測手数料令"),
    ]
    for index in order:
        import_laws([paths[index]])
    assert citations() == [(ACT, "a2"), (ACT, "a3")]
    assert Law.objects.get(id=ACT).title == "月光法"


def test_citations_follow_the_current_text_and_tell_the_cited_law(tmp_path):
    import_laws([write(tmp_path, ACT, article(1, "甲")), write(tmp_path, ORDER, article(1, "法第一条"), "20100401")])
    revision = Law.objects.get(id=ACT).family_revision
    import_laws([write(tmp_path, ORDER, article(1, "法第二条"))])
    assert citations() == [(ACT, ""), (ACT, "a2")]
    assert Law.objects.get(id=ACT).family_revision > revision


def test_citations_of_a_removed_law_go_back_to_its_name(tmp_path):
    import_laws([write(tmp_path, ACT, article(1, "甲")), write(tmp_path, ORDER, article(1, "法第一条"))])
    remove_laws([ACT])
    catch_up()
    assert citations() == [("星空保全法", ""), ("星空保全法", "a1")]


def test_the_sample_and_real_law_never_mix(tmp_path):
    import_laws([SAMPLE])
    act = Law.objects.get(id=min(SAMPLE_IDS))
    namesake = write(tmp_path, ACT, article(1, "政令で定める。"), title=act.title)
    import_laws([namesake, write(tmp_path, ORDER, article(1, f"{act.title}第一条、甲法（{act.number}）第二条"))])
    pairs = set(Citation.objects.filter(cited__in=Law.objects.values("id")).values_list("law", "cited"))
    assert {(citing in SAMPLE_IDS, cited in SAMPLE_IDS) for citing, cited in pairs} == {(True, True), (False, False)}
    for query in ("政令で定める", act.title, act.title + "第一条"):
        for sample in (True, False):
            assert {passage.sample for passage in search(query, sample, near=[ACT, act.id])} == {sample}
    assert search(act.id) == search(ACT, sample=True) == []
