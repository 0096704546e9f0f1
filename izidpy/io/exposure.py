"""Reads a table of sample names and sequencing depths."""

import pandas as pd

from izidpy.errors import InputError
from izidpy.io.names import is_identifier
from izidpy.io.output import PathLike
from izidpy.io.reading import read_frame

_DEPTH_NAMES = ("exposure", "depth", "libsize", "librarysize", "sizefactor", "total", "reads")


def read_exposure(path: PathLike, *, thousands: str | None = None) -> "pd.Series[float]":
    """Read each sample's depth, indexed by the sample's name.

    The names are the row names, a column called sample, id or the like, or else the first column.
    The depths are the only other column, or the one called exposure, depth, library size, size
    factor, total or reads. `thousands` is as for `read_counts`.
    """
    frame = read_frame(path, as_text=True)
    if isinstance(frame.index, pd.RangeIndex):
        frame = frame.set_index(next(filter(is_identifier, frame.columns), frame.columns[0]))
    columns = list(frame.columns)
    if len(columns) > 1:
        columns = [c for c in columns if "".join(filter(str.isalpha, c.lower())) in _DEPTH_NAMES]
    if len(columns) != 1:
        raise InputError(
            f"{path} must have sample names in its first column, and one column of depths. "
            f"If there are others, call it 'depth'. It has: {frame.index.name}, "
            f"{', '.join(map(str, frame.columns))}."
        )
    # The typed reading knows the file's decimal mark and thousands separator.
    cells = pd.Series(read_frame(path, thousands=thousands)[columns[0]].to_numpy(), frame.index)
    depths = pd.to_numeric(cells, errors="coerce")
    if (text := depths.isna() & cells.notna()).any():
        sample, cell = next(iter(cells[text].items()))
        raise InputError(f"{path}: the depth of sample {sample!r} is {cell!r}, which is no number.")
    return depths.astype(float)
