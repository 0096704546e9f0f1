"""Turns a grid into a data frame, and a data frame into counts."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from izidpy.errors import InputError
from izidpy.io import names
from izidpy.io.assemble import Labelled, plain_table
from izidpy.io.cells import (
    MISSING,
    BadCell,
    ambiguous_number,
    has_leading_zero,
    may_be_thousands,
    to_count,
    to_number,
)
from izidpy.io.columns import assign_roles
from izidpy.io.grid import Grid
from izidpy.io.limits import MAX_COUNT, check_size
from izidpy.io.request import Request, choose, listed, quoted

_TRUTH = {"true": True, "false": False}
_FIRST_CELLS = 200


class _Codes(dict[str, int]):
    """Numbers each distinct text, so that a cell takes four bytes and is interpreted once."""

    def __missing__(self, cell: str) -> int:
        self[cell] = code = len(self)
        return code


def grid_to_frame(grid: Grid, request: Request, *, as_text: bool) -> pd.DataFrame:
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
    header, columns = [], []
    for name, column in zip(grid.header, np.concatenate(blocks).reshape(-1, width).T, strict=True):
        positions, used = pd.factorize(column)
        distinct = texts[used].tolist()
        if not name and not any(distinct):
            continue
        is_label = names.is_identifier(name) or name == request.id_column
        keep_text = as_text or is_label or (grid.has_header and not name and not header)
        header.append(name if grid.has_header else str(len(header) + 1))
        columns.append(_typed(distinct, name, grid, request, keep_text=keep_text).take(positions))
    return pd.DataFrame(dict(enumerate(columns))).set_axis(header, axis="columns")


def _typed(distinct: list[str], name: str, grid: Grid, request: Request, *, keep_text: bool) -> Any:
    """A column's distinct cells as an array. They stay text unless nothing would be lost."""
    cells = [None if cell in MISSING else cell for cell in distinct]
    present = [cell for cell in cells if cell is not None]
    if keep_text or not present:
        return pd.array(cells, dtype="string")
    complete = len(present) == len(cells)
    if all(cell.lower() in _TRUTH for cell in present):
        truths = [cell and _TRUTH[cell.lower()] for cell in cells]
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
        is_usual_decimal = "." in marked[0] and delimiter != ";" and len(marked) == len(cells)
        if not is_usual_decimal:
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
        index = pd.Index(_as_texts(frame[name or ""]), name=name or None)
        frame = frame.drop(columns=[name or "", ""], errors="ignore").set_axis(index)
    for name in request.ignore:
        frame = frame.drop(columns=choose([*frame.columns], name, "column", "ignore"))
    frame.attrs["set_aside"] = tuple(request.notes)
    return frame


def as_text(value: Any) -> str:
    """A stored value as a cell's text, with 7.0 as 7."""
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_COUNT:
        return str(int(value))
    return "" if value is None or value is pd.NA or value != value else str(value).strip()


def _as_texts(column: "pd.Series[Any]") -> list[str]:
    return [*map(as_text, column.tolist())]


def frame_counts(frame: pd.DataFrame, request: Request) -> Labelled:
    """The counts in a frame whose columns have types, as those of R and Parquet do."""
    header = [as_text(name) for name in frame.columns]
    columns = [column for _, column in frame.items()]
    if not isinstance(frame.index, pd.RangeIndex):
        levels = range(frame.index.nlevels)
        columns[:0] = [frame.index.get_level_values(level).to_series() for level in levels]
        header[:0] = [as_text(name) for name in frame.index.names]
    has_index = len(header) > frame.shape[1]

    def first_cells(at: int) -> Sequence[str]:
        column = columns[at]
        if at > 1 and column.dtype.kind in "iuf" and not names.is_identifier(header[at]):
            return ["0"]
        cells = _as_texts(column.iloc[:_FIRST_CELLS])
        is_stored_as_name = column.dtype.kind == "O" and (
            at == 0 or isinstance(column.dtype, pd.CategoricalDtype)
        )
        return [f"name {cell}" for cell in cells] if is_stored_as_name else cells

    # An index names the rows whatever it is called.
    roles = assign_roles(["", *header[1:]] if has_index and request.id_column is None else header,
                         first_cells, request)  # fmt: skip
    rows = None if roles.identifier is None else _as_texts(columns[roles.identifier])
    numbers = [_as_numbers(columns[at], header[at], rows, request) for at in roles.counts]
    if not numbers[0].size:
        raise InputError("the table has a header but no rows.")
    corner = "" if roles.identifier is None else header[roles.identifier]
    values = np.stack(numbers).T
    return plain_table(values, rows, [header[at] for at in roles.counts], corner, request)


def _as_numbers(
    column: "pd.Series[Any]", name: str, rows: list[str] | None, request: Request
) -> NDArray[Any]:
    kind = column.dtype.kind
    if kind == "f" or (kind in "iu" and column.hasnans):
        return column.to_numpy(dtype=float, na_value=np.nan)
    if kind in "iu":
        values = column.to_numpy()
        if values.max(initial=0) <= MAX_COUNT:  # a larger one would be rounded beside doubles
            return values
    counts = []
    for at, cell in enumerate(_as_texts(column)):
        try:
            counts.append(to_count(cell, request.thousands, fixed_decimals=False))
        except BadCell as error:
            row = quoted(rows[at]) if rows else at + 1
            raise InputError(f"row {row}, column {quoted(name)} {error}") from None
    return np.array(counts, dtype=np.int64)
