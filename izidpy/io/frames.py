"""Turns a grid into a data frame of labels and numbers."""

from collections import Counter
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from izidpy.errors import InputError
from izidpy.io import names
from izidpy.io.cells import (
    MISSING,
    ambiguous_number,
    as_text,
    has_leading_zero,
    is_number,
    may_be_thousands,
    to_number,
)
from izidpy.io.grid import Grid
from izidpy.io.limits import MAX_COUNT, check_size
from izidpy.io.request import Request, choose, listed, quoted

_TRUTH = {"true": True, "false": False}


class _Codes(dict[str, int]):
    """Numbers each distinct text, so that a cell takes four bytes and is interpreted once."""

    def __missing__(self, cell: str) -> int:
        self[cell] = code = len(self)
        return code


def grid_to_frame(grid: Grid, request: Request, *, all_text: bool) -> pd.DataFrame:
    """The grid's columns, each as numbers, truth values or text."""
    width = len(grid.header)
    codes, blocks, aside, rows = _Codes(), [], [], 0
    for block in grid.blocks():
        cells: list[str] = []
        for row in grid.rows(*block):
            if grid.is_remark(row):
                aside.append(row.as_text())
            else:
                cells += grid.fitted(row)
        blocks.append(np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)))
        check_size(rows := rows + len(cells) // width, width)
    request.set_aside(grid.unit, aside)
    texts = np.fromiter(codes, dtype=object)
    table = _without_margins(np.concatenate(blocks).reshape(-1, width), texts, request)
    header: list[str] = []
    columns = []
    for name, column in zip(grid.header, table.T, strict=True):
        positions, used = pd.factorize(column)
        distinct = texts[used].tolist()
        if not name and not any(distinct):
            continue
        is_label = names.is_identifier(name) or name == request.id_column
        keep_text = all_text or is_label or (grid.has_header and not name and not header)
        header.append(name if grid.has_header else str(len(header) + 1))
        columns.append(_typed(distinct, name, grid, request, keep_text=keep_text).take(positions))
    return pd.DataFrame(dict(enumerate(columns))).set_axis(header, axis="columns")


def _without_margins(table: NDArray[Any], texts: NDArray[Any], request: Request) -> NDArray[Any]:
    """The coded cells without a row of units at the top or a row of totals at the bottom."""

    def numbers(codes: NDArray[Any]) -> list[Decimal | None]:
        cells = (cell for cell in texts[codes] if cell not in MISSING)
        return [to_number(cell, request.thousands) for cell in cells]

    if len(table) < 3:
        return table
    first, last = texts[table[0]], texts[table[-1]]
    units = [at for at, cell in enumerate(first) if cell not in MISSING]
    if units and not first[0] and not any(map(is_number, first)):
        below = [numbers(np.unique(table[1:, at])) for at in units]
        if all(column and None not in column for column in below):
            request.set_aside("row of units", [" ".join(first[units])])
            table = table[1:]
    if names.summary_rows(last[:1]) and table[-1, 0] not in table[:-1, 0]:
        for at in np.flatnonzero([*map(is_number, last)]):
            *parts, total = numbers(table[:, at])
            if total and total == sum(filter(None, parts)):
                request.set_aside("summary row", [last[0]])
                return table[:-1]
    return table


def _typed(distinct: list[str], name: str, grid: Grid, request: Request, *, keep_text: bool) -> Any:
    """A column's distinct cells as an array. They stay text unless nothing would be lost."""
    cells = [None if cell in MISSING else cell for cell in distinct]
    present = [cell for cell in cells if cell is not None]
    if keep_text or not present:
        return pd.array(cells, dtype="string")
    complete = len(present) == len(cells)
    if all(cell.lower() in _TRUTH for cell in present):
        truths = [None if cell is None else _TRUTH[cell.lower()] for cell in cells]
        return np.array(truths) if complete else pd.array(truths, dtype="boolean")
    numbers = {}
    for cell in present:
        number = to_number(cell, request.thousands)
        is_code = has_leading_zero(cell) or (cell.isdecimal() and len(cell) > 15)
        if number is None or is_code:
            return pd.array(cells, dtype="string")
        numbers[cell] = number
    if len({*numbers.values()}) < len(numbers):  # as with the diagnosis codes 250.0 and 250.00
        return pd.array(cells, dtype="string")
    if grid.unit == "line" and not request.thousands:
        _check_marks(present, name, grid.delimiter)
    values = [None if cell is None else numbers[cell] for cell in cells]
    if all(abs(each) <= MAX_COUNT and each == int(each) for each in numbers.values()):
        whole = [None if each is None else int(each) for each in values]
        return np.array(whole) if complete else pd.array(whole, dtype="Int64")
    return np.array([np.nan if each is None else float(each) for each in values])


def _check_marks(cells: list[str], name: str, delimiter: str) -> None:
    """Refuse a column like 950 and 1,234, in which nothing shows the mark to be decimal."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    if marked and all(map(may_be_thousands, marked)):
        all_alike = delimiter != ";" and len(marked) == len(cells)
        if "," in marked[0] or not (delimiter == "," or all_alike):
            raise InputError(f"a cell of column {quoted(name)} {ambiguous_number(marked[0])}")


def labelled_frame(frame: pd.DataFrame, request: Request) -> pd.DataFrame:
    """Check a frame's column names, and make its row names, if it has any, the index."""
    header = [str(name) for name in frame.columns]
    frame = frame.set_axis(header, axis="columns")
    if 0 in frame.shape:
        raise InputError("the table is empty.")
    if repeated := [name for name, times in Counter(header).items() if times > 1 and name]:
        raise InputError(f"there are duplicate column names: {listed(repeated)}. Make them unique.")
    if "" in header[1:]:
        raise InputError(f"column {header.index('', 1) + 1} has no name. Name it or remove it.")
    if request.id_column is not None or not header[0]:
        name = request.id_column and choose(header, request.id_column, "column", "id_column")
        index = pd.Index([*map(as_text, frame[name or ""].tolist())], name=name or None)
        frame = frame.drop(columns=[name or "", ""], errors="ignore").set_axis(index)
    for name in request.ignore:
        frame = frame.drop(columns=choose([*frame.columns], name, "column", "ignore"))
    frame.attrs["set_aside"] = tuple(request.notes)
    return frame
