"""Small invented laws, as e-Gov XML."""

from legaldb.egov_xml import read_law
from legaldb.models import Basis, Citation, Law, Provision, Version
from legaldb.numerals import to_printed

ACT, ORDER, RULE = "590AC0000000001", "590CO0000000002", "590M60001000003"
NUMBERS = {ACT: "令和九十年法律第一号", ORDER: "令和九十年政令第二号", RULE: "令和九十年環境省令第三号"}
TITLES = {ACT: "星空保全法", ORDER: "星空保全法施行令", RULE: "星空保全法施行規則"}


def sentence(text):
    return f"<Sentence>{text}</Sentence>"


def item(num, text, more=""):
    return f'<Item Num="{num}"><ItemTitle>一</ItemTitle><ItemSentence>{sentence(text)}</ItemSentence>{more}</Item>'


def paragraph(num, text, more=""):
    body = f"<ParagraphNum/><ParagraphSentence>{sentence(text)}</ParagraphSentence>"
    return f'<Paragraph Num="{num}">{body}{more}</Paragraph>'


def article(num, *texts, more="", caption=""):
    """One paragraph for each text; `more` goes at the end of the last."""
    paragraphs = "".join(paragraph(n, text, more if n == len(texts) else "") for n, text in enumerate(texts, 1))
    head = f"<ArticleCaption>{caption}</ArticleCaption>" if caption else ""
    title = f"<ArticleTitle>{to_printed(str(num), '条')}</ArticleTitle>"
    return f'<Article Num="{num}">{head}{title}{paragraphs}</Article>'


def division(tag, num, title, inside):
    return f'<{tag} Num="{num}"><{tag}Title>{title}</{tag}Title>{inside}</{tag}>'


def supplement(inside, amender=""):
    attribute = f' AmendLawNum="{amender}"' if amender else ""
    return f"<SupplProvision{attribute}><SupplProvisionLabel>附　則</SupplProvisionLabel>{inside}</SupplProvision>"


def table(*rows):
    cells = ("".join(f"<TableColumn>{cell}</TableColumn>" for cell in row) for row in rows)
    return f"<TableStruct><Table>{''.join(f'<TableRow>{row}</TableRow>' for row in cells)}</Table></TableStruct>"


def appendix(title, tag="AppdxTable", text="中身"):
    return f'<{tag} Num="1_2"><{tag}Title>{title}</{tag}Title>{table([sentence(text)])}</{tag}>'


def law(main, after="", before="", title=TITLES[ACT], number=NUMBERS[ACT]):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<Law>\n<LawNum>{number}</LawNum>\n<LawBody>\n'
        f"<LawTitle>{title}</LawTitle>{before}\n<MainProvision>{main}</MainProvision>\n{after}</LawBody>\n</Law>\n"
    )


def read(xml):
    return {provision.path: provision for provision in read_law(xml.encode()).provisions}


def write(folder, law_id, main, day="20200401", amender="0" * 15, **parts):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{law_id}_{day}_{amender}.xml"
    defaults = {"title": TITLES[law_id], "number": NUMBERS[law_id]} if law_id in TITLES else {}
    path.write_text(law(main, **defaults | parts), encoding="utf-8")
    return path


def stored():
    """Every row of the provision database."""
    return [list(model.objects.order_by("pk").values()) for model in (Law, Version, Provision, Citation, Basis)]
