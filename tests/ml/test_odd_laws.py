"""Laws of unusual shape, one of which must not stop the pre-annotation of the rest."""

import pytest

from annotator.delegation import preannotation
from annotator.models import Task
from legaldb.bulk import no_progress
from legaldb.importing import import_laws
from legaldb.values import Document, Level, Provision
from ml.delegation.keywords import find_keywords
from ml.delegation.query import make_queries
from tests.laws import write_law

ACT, ORDER = "598AC0000000001", "598CO0000000002"
DELEGATES = "手数料の額は、政令で定める。"
ANSWERS = "湖法（令和九十八年法律第一号）第一条第一項第一号の政令で定める額は、千円とする。"
PARAGRAPH = '<Paragraph Num="1"><ParagraphSentence><Sentence>{0}</Sentence></ParagraphSentence></Paragraph>'
ITEM = '<Item Num="1"><ItemSentence><Sentence>{0}</Sentence></ItemSentence></Item>'
SHAPES = {
    "usual": f'<MainProvision><Article Num="1"><Paragraph Num="1">{ITEM}</Paragraph></Article></MainProvision>',
    "no articles": f"<MainProvision>{PARAGRAPH}</MainProvision><SupplProvision/>",
    "empty article": f'<MainProvision><Article Num="1"/><Article Num="2">{PARAGRAPH}</Article></MainProvision>',
    "odd amender": f'<MainProvision/><SupplProvision AmendLawNum="不明">{PARAGRAPH}</SupplProvision>',
    "bare item": f"<MainProvision>{ITEM}</MainProvision>",
    "item without a paragraph": f'<MainProvision><Article Num="1">{ITEM}</Article></MainProvision>',
}


def law(number, title, body):
    return f"<Law><LawNum>令和九十八年{number}</LawNum><LawBody><LawTitle>{title}</LawTitle>{body}</LawBody></Law>"


@pytest.mark.parametrize(
    ("act", "order"),
    [
        *((body, SHAPES["usual"]) for body in SHAPES.values()),
        *((SHAPES["usual"], body) for body in (*SHAPES.values(), "<MainProvision/>")),
    ],
    ids=[*(f"act: {name}" for name in SHAPES), *(f"order: {name}" for name in (*SHAPES, "empty"))],
)
def test_any_shape_that_imports_is_preannotated(db, tmp_path, act, order):
    enacts = "<EnactStatement>内閣は、湖法（令和九十八年法律第一号）に基づき、この政令を制定する。</EnactStatement>"
    files = [
        write_law(tmp_path, ACT, law("法律第一号", "湖法", act.format(DELEGATES))),
        write_law(tmp_path, ORDER, law("政令第二号", "湖法施行令", enacts + order.format(ANSWERS))),
    ]
    assert import_laws(files).imported == 2
    preannotation.suggest(no_progress)
    assert ORDER in [candidate["address"] for candidate in Task.objects.get(law=ACT).suggestion().candidates]


def test_a_keyword_knows_its_place_among_thousands_of_rivals_without_searching_them():
    class Unsearchable(list):
        def __iter__(self):
            raise AssertionError("this takes quadratic time")

    text = DELEGATES * 2000
    document = Document(ACT, "湖法", "", [Provision("p1", Level.PARAGRAPH, "", "", "", text, 0)])
    queries = make_queries(document, 0, find_keywords(text, ACT))
    queries[1500].rivals = Unsearchable(queries)
    assert [other.rival_order for other in queries[1500].others] == [1496, 1497, 1498, 1499, 1501, 1502, 1503, 1504]
