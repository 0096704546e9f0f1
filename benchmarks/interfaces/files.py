"""Rows for `read_counts`, from the readers' own benchmark."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from benchmarks import readers
from benchmarks.interfaces.row import Row


def rows() -> Iterator[Row]:
    measured: Iterator[list[Any]] = readers.rows()
    for (kind, shape, seconds), lines in groupby(measured, key=lambda line: line[:3]):
        yield Row("read_counts", f"{kind}, {shape}", seconds, {line[4]: line[5] for line in lines})
