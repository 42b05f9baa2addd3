"""Tables that Japanese Excel opens correctly, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from tempfile import TemporaryFile

from legaldb.bulk import batches

CSV = "text/csv; charset=utf-8"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
Cell = str | int
_CELL_LIMIT = 32_000  # Excel holds 32,767 UTF-16 units in a cell
_FORMULA_STARTS = tuple("=+-@＝＋－＠\t\r\n")


def _fitted(text: str) -> str:
    if len(text) * 2 <= _CELL_LIMIT or len(text.encode("utf-16-le")) <= 2 * _CELL_LIMIT:
        return text
    return text.encode("utf-16-le")[: 2 * _CELL_LIMIT].decode("utf-16-le", "ignore") + "…（以下略）"


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, int):
        return cell
    return _fitted(
        "'" + cell if cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS) else cell
    )


def write_csv(columns: Mapping[str, int], rows: Iterable[list[Cell]]) -> Iterator[bytes]:
    yield "\ufeff".encode()  # without it, Japanese Excel reads the file as Shift_JIS
    for batch in batches(chain([list[Cell](columns)], rows), 200):
        text = io.StringIO()
        csv.writer(text).writerows(map(_inert, row) for row in batch)
        yield text.getvalue().encode()


def write_xlsx(columns: Mapping[str, int], rows: Iterable[list[Cell]]) -> Iterator[bytes]:
    """`columns` gives each heading its width."""
    from xlsxwriter import Workbook

    with TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True, "default_format_properties": {"font_name": "Yu Gothic"}}) as book:
            heading = book.add_format({"bold": True, "bg_color": "#E8ECF2"})
            sheet = book.add_worksheet("gold")
            sheet.freeze_panes(1, 0)
            for column, (name, width) in enumerate(columns.items()):
                sheet.set_column(column, column, width)
                sheet.write_string(0, column, name, heading)
            number = 0
            for number, row in enumerate(rows, 1):
                for column, cell in enumerate(row):
                    if isinstance(cell, int):
                        sheet.write_number(number, column, cell)
                    elif cell.startswith("<r>") and cell.endswith(
                        "</r>"
                    ):  # XlsxWriter would take it for its own markup
                        sheet.write_rich_string(number, column, cell[:1], cell[1:2], _fitted(cell[2:]))
                    elif cell:
                        sheet.write_string(number, column, _fitted(cell))
            sheet.autofilter(0, 0, number, len(columns) - 1)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")
