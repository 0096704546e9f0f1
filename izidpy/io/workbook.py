"""Spreadsheets. A sheet is handed on as delimited text, so the same rules find its table."""

import csv
import io
from typing import IO, Any

from izidpy.errors import InputError, import_optional
from izidpy.io.frames import as_text
from izidpy.io.request import Request, choose


def read_sheet(stream: IO[bytes], request: Request) -> IO[str]:
    """The chosen sheet, or the only one with a table, as tab-separated text."""
    calamine = import_optional("python_calamine", extra="formats", purpose="Reading a workbook")
    book = calamine.CalamineWorkbook.from_filelike(stream)
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    wanted = request.sheet
    if wanted is None:
        sheets = {name: book.get_sheet_by_name(name) for name in visible}
        filled = [name for name, sheet in sheets.items() if sheet.height]
        if not filled:
            raise InputError("the workbook is empty.")
        tables = [name for name in filled if min(sheets[name].height, sheets[name].width) > 1]
        name = choose(tables or filled, None, "sheet", "sheet")
        request.set_aside("sheet", [other for other in filled if other != name])
        sheet = sheets[name]
    else:
        by_number = {str(number + 1): name for number, name in enumerate(visible)}
        if str(wanted) not in book.sheet_names:
            wanted = by_number.get(str(wanted), wanted)
        sheet = book.get_sheet_by_name(choose(book.sheet_names, wanted, "sheet", "sheet"))
    text = io.StringIO()
    if sheet.height:
        text.write("\n" * sheet.start[0])  # so that line numbers are the sheet's row numbers
        texts = _Texts()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerows([texts[cell] if type(cell) is float else _other(cell) for cell in row]
                         for row in sheet.to_python())  # fmt: skip
    text.seek(0)
    return text


class _Texts(dict[float, str]):
    def __missing__(self, number: float) -> str:
        self[number] = text = as_text(number)
        return text


def _other(cell: Any) -> str:
    return " ".join(as_text(cell).splitlines())
