"""Finds the counts in a frame whose columns have types, as those of R and Parquet do."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from izidpy.errors import InputError
from izidpy.io.assemble import Labelled, plain_table
from izidpy.io.cells import (
    BadCell,
    as_text,
    to_count,
)
from izidpy.io.columns import assign_roles
from izidpy.io.limits import MAX_COUNT
from izidpy.io.request import Request, quoted

_FIRST_CELLS = 200


def _as_texts(column: "pd.Series[Any]") -> list[str]:
    return [*map(as_text, column.tolist())]


def frame_counts(frame: pd.DataFrame, request: Request) -> Labelled:
    """The frame's counts, with its index or a column of text naming the rows."""
    header = [as_text(name) for name in frame.columns]
    columns = [column for _, column in frame.items()]
    if not isinstance(frame.index, pd.RangeIndex):
        levels = range(frame.index.nlevels)
        columns[:0] = [frame.index.get_level_values(level).to_series() for level in levels]
        header[:0] = [as_text(name) for name in frame.index.names]
    has_index = len(header) > frame.shape[1]

    def first_cells(at: int) -> Sequence[str]:
        column = columns[at]
        if 12 < at < len(header) - 12 and column.dtype.kind in "iuf":
            return ["0"]  # deep in a wide table, the type says enough
        cells = _as_texts(column.iloc[:_FIRST_CELLS])
        is_stored_as_name = column.dtype.kind == "O" and (
            at == 0 or isinstance(column.dtype, pd.CategoricalDtype)
        )
        return [f"name {cell}" for cell in cells] if is_stored_as_name else cells

    # An index names the rows whatever it is called.
    as_seen = ["", *header[1:]] if has_index and request.id_column is None else header
    roles = assign_roles(as_seen, first_cells, request)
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
            counts.append(to_count(cell, request.thousands))
        except BadCell as error:
            row = quoted(rows[at]) if rows else at + 1
            raise InputError(f"row {row}, column {quoted(name)} {error}") from None
    return np.array(counts, dtype=np.int64)
