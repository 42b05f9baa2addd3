"""Reads e-Gov law XML (法令標準XML) into a flat provision tree.

The canonical text of a provision is its sentences run together, with a full-width space between
columns, a line for each subitem, list entry or table row, and a tab between table cells.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from django.utils.translation import gettext_noop
from lxml import etree
from lxml.etree import _Element as Element

from legaldb.appendices import appendix_key, appendix_name
from legaldb.law_numbers import parse_law_number
from legaldb.numerals import to_num, to_printed
from legaldb.values import InputError, Level, Provision

MAX_PROVISIONS = 1 << 20
_WIDEST_TABLE = 60  # columns that merged cells are tracked in
FIGURE = "〔図〕"

_DIVISIONS = {"Part", "Chapter", "Section", "Subsection", "Division"}
_APPENDICES = {
    "AppdxTable": "t",
    "AppdxStyle": "f",
    "AppdxFormat": "f",
    "AppdxNote": "n",
    "AppdxFig": "g",
    "Appdx": "x",
    "SupplProvisionAppdxTable": "t",
    "SupplProvisionAppdxStyle": "f",
    "SupplProvisionAppdx": "x",
}
_NUMBERED = {"Article": ("a", "条"), "Paragraph": ("p", "項"), "Item": ("i", "号")}
# What stands on the same line as the text that follows it.
_RUN_IN = {"ArticleTitle", "ParagraphNum", "ItemTitle", "RemarksLabel", "Column"} | {
    f"Subitem{depth}Title" for depth in range(1, 11)
}
_INLINE = {"Sentence", "Ruby", "Sup", "Sub", "Line", "QuoteStruct", "ArithFormula"}
# Read where their parent is. The table of contents only repeats the headings.
_HEADINGS = {"LawTitle", "TOC", "SupplProvisionLabel"} | {division + "Title" for division in _DIVISIONS}
_STRUCTURE = {"MainProvision", "SupplProvision", "Preamble", *_DIVISIONS, *_APPENDICES, *_NUMBERED, *_HEADINGS}
_LAYOUT = re.compile(r"(?<![ \t])[ \t]*\n[ \t\n]*")  # the look-behind keeps long runs of spaces linear
_ENCODING_ERRORS = (etree.ErrorTypes.ERR_INVALID_ENCODING, etree.ErrorTypes.ERR_UNSUPPORTED_ENCODING)
_SPACE = " \t\r\n"


class LawText(NamedTuple):
    """What the XML holds. The law's id and the text's enforcement date are only in the file name."""

    title: str
    number: str
    last_amended: date
    provisions: list[Provision]


def read_law(xml: bytes) -> LawText:
    root = _parse(xml)
    law = root if root.tag == "Law" else root.find("law_full_text/Law")
    if law is None:
        raise InputError(gettext_noop("not e-Gov law XML: the root element is <%(tag)s>, not <Law>"), tag=root.tag)
    body = law.find("LawBody")
    if body is None or body.find("MainProvision") is None:
        raise InputError(
            gettext_noop("line %(line)s: <Law> has no <LawBody> with a <MainProvision>"), line=law.sourceline
        )
    etree.strip_elements(law, "Rt", with_tail=False)
    number = _child_text(law, "LawNum")
    title = _child_text(body, "LawTitle") or number
    if not title:
        raise InputError(
            gettext_noop("line %(line)s: the law has neither <LawTitle> nor <LawNum>"), line=body.sourceline
        )
    tree = _Tree()
    tree.add_law(body, title)
    if len(tree.provisions) > MAX_PROVISIONS:
        raise InputError(gettext_noop("more than %(limit)s provisions"), limit=MAX_PROVISIONS)
    numbers = (number, *(supplement.get("AmendLawNum", "") for supplement in body.iterchildren("SupplProvision")))
    dates = [parsed.promulgated for parsed in map(parse_law_number, numbers) if parsed]
    return LawText(title, number, max(dates, default=date.min), tree.provisions)


def _parse(xml: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(xml, parser)
    except etree.XMLSyntaxError as error:
        if error.code in _ENCODING_ERRORS:
            message = gettext_noop(
                "line %(line)s: the file is not in the encoding that it declares; save it as UTF-8 (%(cause)s)"
            )
        else:
            message = gettext_noop("line %(line)s: not well-formed XML: %(cause)s")
        raise InputError(message, line=error.lineno or 1, cause=error.msg) from None
    if root.getroottree().docinfo.internalDTD is not None:
        raise InputError(gettext_noop("it has a <!DOCTYPE>, which law XML never has; entities are not expanded"))
    return root


def _child_text(element: Element, tag: str) -> str:
    child = element.find(tag)
    return "" if child is None else _text(child)


def _plain(text: str | None) -> str:
    """Character data without the line breaks and indentation of pretty-printing."""
    if not text:
        return ""
    return _LAYOUT.sub("", text) if "\n" in text else text


def _text(element: Element) -> str:
    """All the text in an element, structure that it merely quotes included."""
    if not len(element):
        return FIGURE if element.tag == "Fig" else _plain(element.text)
    if element.tag == "Table":
        return "\n".join(filter(None, _rows(element)))
    parts = [_plain(element.text)] if element.text and element.text.strip(_SPACE) else []
    separator = ""
    for child in element:
        if text := _text(child):
            inline = child.tag in _INLINE
            parts += (separator or ("" if inline or not parts else "\n"), text)
            separator = "　" if child.tag in _RUN_IN else "" if inline else "\n"
        if child.tail and child.tail.strip(_SPACE):
            parts.append(_plain(child.tail))
            separator = ""
    return "".join(parts)


def _rows(table: Element) -> Iterator[str]:
    """A merged cell leaves empty ones where it reaches, so that every cell stays in its column."""
    covered: dict[int, int] = {}  # for each column, the first row that is free again
    for number, row in enumerate(table):
        cells: list[str] = []
        for cell in row if len(row) else [row]:
            while covered.get(len(cells), 0) > number:
                cells.append("")
            down, across = (_span(cell.get(name, "")) for name in ("rowspan", "colspan"))
            across = max(1, min(across, _WIDEST_TABLE - len(cells)))
            if down > 1 and len(cells) < _WIDEST_TABLE:
                covered |= dict.fromkeys(range(len(cells), len(cells) + across), number + down)
            cells += [_text(cell).replace("\n", "　"), *[""] * (across - 1)]
        yield "\t".join(cells) if any(cells) else ""


def _span(attribute: str) -> int:
    return int(attribute) if attribute.isdecimal() and len(attribute) < 7 else 1


def _loose_lines(element: Element) -> list[str]:
    """Text that stands in no provision: enacting clauses, and whatever else a file puts between the articles."""
    return [text for child in element if child.tag not in _STRUCTURE and (text := _text(child))]


class _Tree:
    """Walks only the law's own structure, so articles quoted in amendments or tables stay text."""

    def __init__(self) -> None:
        self.provisions: list[Provision] = []
        self.uses: dict[str, int] = {}

    def add_law(self, body: Element, title: str) -> None:
        front = [line for part in (body, *body.iterchildren("MainProvision")) for line in _loose_lines(part)]
        self.provisions.append(Provision("", Level.LAW, "", "", "", "\n".join([title, *front]), 0))
        self.add_children(body, "", "", "")
        self.close(0)

    def add_children(self, element: Element, home: str, label: str, outline: str) -> None:
        """`home` and `label` are the prefixes that a supplementary provision gives to what is in it."""
        sole = len(element.findall("Paragraph")) == 1
        for ordinal, child in enumerate(element, 1):
            tag = str(child.tag)
            if tag in _NUMBERED:
                self.add_numbered(child, home, label, "", sole, ordinal)
            elif tag == "MainProvision":
                self.add_children(child, home, label, outline)
            elif tag in _DIVISIONS:
                step = outline + _num(child, ordinal)
                title = _child_text(child, tag + "Title")
                text = "\n".join(_loose_lines(child))
                position, _ = self.open(f"{home}h{step}", Level.DIVISION, title, label + title, "", text)
                self.add_children(child, home, label, step + ".")
                self.close(position)
            elif tag == "SupplProvision":
                self.add_supplement(child)
            elif tag in _APPENDICES:
                self.add_appendix(child, home, label)
            elif tag == "Preamble":
                self.open("preamble", Level.APPENDIX, "前文", "前文", "", _text(child))

    def add_supplement(self, element: Element) -> None:
        amender = element.get("AmendLawNum", "")
        number = parse_law_number(amender)
        path = number.supplement_path if number else f"s0_{to_num(amender)}" if amender else "s0"
        label = f"附則（{amender}）" if amender else "附則"
        printed = label + ("抄" if element.get("Extract") == "true" else "")
        position, path = self.open(path, Level.SUPPLEMENT, printed, label, "", "\n".join(_loose_lines(element)))
        self.add_children(element, path + "-", label, "")
        self.close(position)

    def add_appendix(self, element: Element, home: str, label: str) -> None:
        tag = str(element.tag)
        title = related = ""
        lines = []
        for child in element:
            if not title and child.tag in (tag + "Title", "ArithFormulaNum"):
                title = _text(child)
            elif not related and child.tag == "RelatedArticleNum":
                related = _text(child)
            elif text := _text(child):
                lines.append(text)
        name = appendix_name(title)
        path = home + _APPENDICES[tag] + appendix_key(name)
        self.open(path, Level.APPENDIX, title, label + (name or "別表"), related, "\n".join(lines))

    def add_numbered(self, element: Element, home: str, label: str, heading: str, sole: bool, ordinal: int) -> None:
        tag = str(element.tag)
        letter, unit = _NUMBERED[tag]
        num = _num(element, ordinal)
        printed = ""
        lines, children = [], []
        for child in element:
            name = child.tag
            if name in ("ArticleTitle", "ParagraphNum", "ItemTitle"):
                printed = _text(child)
            elif name in ("ArticleCaption", "ParagraphCaption"):
                heading = _text(child) or heading
            elif name in ("Paragraph", "Item"):
                children.append(child)
            elif text := _text(child):
                lines.append(text)
        if not (sole and tag == "Paragraph"):  # the only paragraph is cited as its article
            label += to_printed(num, unit)
        label = label or "本則"  # a law of one paragraph, told apart from the law as a whole
        position, path = self.open(home + letter + num, tag.lower(), printed, label, heading, "\n".join(lines))
        for count, child in enumerate(children, 1):
            self.add_numbered(child, path + "-", label, heading, len(children) == 1, count)
        if children:
            self.close(position)

    def open(self, path: str, level: str, number: str, label: str, heading: str, text: str) -> tuple[int, str]:
        uses = self.uses[path] = self.uses.get(path, 0) + 1
        if uses > 1:  # some laws really do repeat a number
            path = f"{path}~{uses}"
        self.provisions.append(Provision(path, str(level), number, label, heading, text, 0))
        return len(self.provisions) - 1, path

    def close(self, position: int) -> None:
        self.provisions[position] = Provision(*self.provisions[position][:-1], len(self.provisions) - position - 1)


def _num(element: Element, ordinal: int) -> str:
    """The element's Num, kept free of the characters that give an address its structure."""
    num = element.get("Num") or ""
    return num if num.isdecimal() and len(num) < 9 else re.sub(r"[^\w:]", "_", num.strip()[:24]) or str(ordinal)
