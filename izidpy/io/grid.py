"""Finds the table in delimited text: its delimiter, its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO, NamedTuple

from izidpy.errors import InputError
from izidpy.io import names
from izidpy.io.cells import has_leading_zero, is_number, is_text
from izidpy.io.request import Request, option, quoted

_HEAD_LINES, _HEAD_CHARACTERS, _FEWEST_HEAD_LINES = 200, 2**18, 12
_BLOCK_CHARACTERS = 2**18  # small enough for a block's arrays to stay in the processor's cache
# Spaces and bars also occur inside names, so they must explain the lines clearly better.
_HANDICAPS = {"\t": 0.0, ";": 0.1, ",": 0.1, "|": 0.2, " ": 0.35}
_QUOTED = re.compile(r'"[^"]*"')
_NOTHING = ' \t\n,;"\x1a'


class Row(NamedTuple):
    line: int
    cells: list[str]  # without padding

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#")

    @property
    def has_numbers(self) -> bool:
        return any(map(is_number, self.cells[1:]))

    def as_text(self) -> str:
        return " ".join(filter(None, self.cells))


@dataclass
class Grid:
    """Delimited text whose header has been found."""

    text: IO[str]
    delimiter: str
    header: list[str]  # as long as the rows, with "" above a column that has no name
    has_header: bool
    head: list[Row]  # the first rows of data
    first_line: int  # the line that follows the header
    unit: str  # "line" in a text file, "row" in a workbook

    def blocks(self) -> Iterator[tuple[int, str]]:
        """The text under the header in runs of whole rows, each with its first line's number."""
        self.text.seek(0)
        for _ in range(self.first_line - 1):
            self.text.readline()
        line = self.first_line
        while block := self.text.read(_BLOCK_CHARACTERS) + self.text.readline():
            if '"' in block and block.count('"') % 2:  # it may end inside a quoted cell
                for _ in range(_HEAD_LINES):
                    block += (more := self.text.readline())
                    if more.count('"') % 2:
                        break
            yield line, block if block.endswith("\n") else block + "\n"
            line += block.count("\n")

    def rows(self, line: int, block: str) -> Iterator[Row]:
        """The rows of a block that are not empty."""
        return _split_rows(io.StringIO(block), self.delimiter, line)

    def fitted(self, row: Row) -> list[str]:
        """The row's cells, one for each column."""
        width = len(self.header)
        if len(row.cells) == width:
            return row.cells
        used = max((at + 1 for at, name in enumerate(self.header) if name), default=width)
        if len(row.cells) < used or any(row.cells[width:]):
            raise InputError(
                f"{self.unit} {row.line} ({quoted(row.cells[0])}) has {len(row.cells)} cells, but "
                f"the table has {used} columns. Look for a lost cell, a file cut short, or a name "
                f"with an unquoted {self.delimiter!r} in it."
            )
        return (row.cells + [""] * width)[:width]

    def is_remark(self, row: Row) -> bool:
        """Whether a row under the header is a comment, a footnote or the header again."""
        first, width = row.cells[0], len(self.header)
        if row.is_comment and (len(row.cells) != width or first.startswith(("# ", "#q2:"))):
            return True
        if width > 1 and row.filled == 1 and len(row.cells) == 1 and " " in first:
            return True
        return self.has_header and width > 1 and row.cells in (self.header, self.header[1:])


def _split_rows(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Row]:
    numbered = enumerate(lines, first_line)
    for number, line in numbered:
        if '"' in line and not line.startswith("# "):
            cells = [*map(str.strip, _split_quoted(line, numbered, delimiter, number))]
        elif delimiter == " ":
            cells = line.split()
        elif " " in line or not line.isascii():
            cells = [*map(str.strip, line.split(delimiter))]
        else:
            cells = line.rstrip("\n\x1a").split(delimiter)
            if delimiter != "\t" and "\t" in line:
                cells = [*map(str.strip, cells)]
        if any(cells):
            yield Row(number, cells)


def _split_quoted(
    line: str, following: Iterator[tuple[int, str]], delimiter: str, number: int
) -> list[str]:
    """Split a line that has quotes, taking further lines while a quoted cell is open."""
    taken = [line.strip(" \n") + "\n" if delimiter == " " else line]

    def more_lines() -> Iterator[str]:
        for _, more in chain(following, [(0, "")]):
            taken.append(more)
            yield more

    # R's write.table writes a quote inside a cell as \".
    if '\\"' in line and line.replace('\\"', "").count('"') % 2 == 0:
        taken[0] = taken[0].replace('\\"', '""')
    try:
        lines = chain(taken[:1], more_lines())
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        if len(taken) > 1:  # a stray quote must not swallow the rows under it
            next(csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f'line {number} opens a quote (") that is not closed.') from None
    return cells


def find_grid(text: IO[str], request: Request, *, counts: bool, is_sheet: bool = False) -> Grid:
    """Locate the table. Only a table of `counts` can be recognised as having no header."""
    unit = "row" if is_sheet else "line"
    lines, complete = _read_head(text, request.header_line or 1)
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\n?', lines[0]) if lines else None  # by Excel
    if declared:
        lines[0] = "\n"
    skipped = max((request.header_line or 1) - 1, 0)
    lines[:skipped] = ["\n"] * min(skipped, len(lines))
    delimiter = "\t" if is_sheet else request.delimiter
    delimiter = delimiter or (declared[1] if declared else _find_delimiter(lines))
    rows: list[Row] = []
    try:
        rows.extend(_split_rows(lines, delimiter))
    except InputError:
        if complete or not rows:  # otherwise the head may just end inside a quoted cell
            raise
    if not rows:
        raise InputError("the table is empty.")

    at = 0 if request.header_line else _find_header(rows)
    request.set_aside(f"title {unit}", [row.as_text() for row in rows[:at]])
    if request.header_line is not None:
        has_header = request.header_line > 0
    else:
        has_header = not counts or _is_header(rows[at:], unit)
    body = rows[at + has_header :]
    if not body:
        raise InputError("the table has a header but no rows.")
    header = _aligned(rows[at].cells, body) if has_header else [""] * _usual_width(body)
    grid = Grid(text, delimiter, header, has_header, body, body[0].line, unit)
    grid.head = [row for row in body if not grid.is_remark(row)]
    return grid


def _read_head(text: IO[str], start: int) -> tuple[list[str], bool]:
    """The first lines, and whether they are all there is."""
    lines: list[str] = []
    useful = characters = 0
    while line := text.readline():
        if "\0" in line:
            raise InputError("this is neither text nor a known table format.")
        lines.append(line)
        if len(lines) >= start and line.strip(_NOTHING) and not line.startswith("#"):
            useful += 1
            characters += len(line)
        if useful >= (_FEWEST_HEAD_LINES if characters > _HEAD_CHARACTERS else _HEAD_LINES):
            return lines, False
    return lines, True


def _find_delimiter(lines: list[str]) -> str:
    """The delimiter that gives most lines one width and turns most cells into numbers."""
    useful = [line for line in lines if line.strip(_NOTHING)]
    data = [line for line in useful if not line.startswith("#")] or useful
    sample = [_QUOTED.sub('""', line.strip(" \n")) for line in data[-30:]]
    scores = {}
    for delimiter, handicap in _HANDICAPS.items():
        if 2 * sum(delimiter in line for line in sample) < max(len(sample), 1):
            continue
        rows = [line.split(None if delimiter == " " else delimiter) for line in sample]
        width, agreeing = Counter(len(row) for row in rows if len(row) > 1).most_common(1)[0]
        cells = [cell.strip() for row in rows if len(row) == width for cell in row[:40]]
        numbers = sum(is_number(cell) and cell[-1].isdecimal() for cell in cells) / len(cells)
        if delimiter == " " and agreeing < len(rows) and not numbers and '""' not in cells:
            continue  # one column of phrases
        scores[delimiter] = agreeing / len(rows) + numbers - handicap
    return max(scores, key=scores.__getitem__, default="\t")


def _usual_width(rows: list[Row]) -> int:
    data = [row for row in rows if row.filled > 1 and not row.is_comment] or rows
    return Counter(len(row.cells) for row in data).most_common(1)[0][0]


def _find_header(rows: list[Row]) -> int:
    """The position of the first row that is not a title or a comment."""
    width = _usual_width(rows[len(rows) // 2 :])
    used = len({at for row in rows[-20:] for at, cell in enumerate(row.cells[:width]) if cell})
    for at, row in enumerate(rows[:-1]):
        below = rows[at + 1]
        if row.is_comment:
            is_remark = row.cells[0] == "#" or row.cells[0].startswith(("# ", "##"))
            if row.filled < max(used, 2) or (is_remark and not below.has_numbers):
                continue
        elif (2 * row.filled <= used and row.filled < used - 1) or _is_above_header(
            row, rows[at + 1 : at + 4], width, used
        ):
            continue
        return at
    return 0


def _is_above_header(row: Row, following: list[Row], width: int, used: int) -> bool:
    """Whether a row that is wide enough to be the header has a better one under it."""
    below, *data = following
    labels = [cell for cell in row.cells if cell]
    nameless_corner = len(row.cells) == width and not row.cells[0] and row.filled >= used - 1
    sound = len(row.cells) == width and row.filled >= used
    if (sound or nameless_corner) and len({*labels}) == len(labels):
        return False
    if not data or below.has_numbers:
        lone_title = row.filled == 1 and bool(row.cells[0]) and used > 1
        return lone_title and (len(row.cells) > 1 or below.line > row.line + 1)
    if row.filled == 1 and used > 1 and row.cells[0] and any(map(is_text, below.cells[1:])):
        return " " in row.cells[0] or data[-1].has_numbers
    distinct = len({*below.cells} - {""}) == below.filled
    return distinct and data[-1].has_numbers and any(map(is_text, below.cells[1:]))


def _is_header(rows: list[Row], unit: str) -> bool:
    """Whether the first row of a count table is names. Samples may be named 1, 2, 3."""
    first, body = rows[0], rows[1:]
    if not body:
        return not first.has_numbers
    corner, below = first.cells[0], body[0].cells
    if len(first.cells) < len(below) or first.is_comment or names.is_unnamed(corner):
        return True
    numeric = [cell for cell, under in zip(first.cells, below, strict=False) if not is_text(under)]
    labels = [cell for cell in numeric if cell]
    if not labels or names.is_identifier(corner) or not all(map(str.isdecimal, labels)):
        return not (labels and all(map(is_number, labels)) and len({*labels}) < len(labels))
    if any(map(has_leading_zero, labels)):
        return True
    is_htseq = len(below) == 2 or any(row.cells[0].startswith("__") for row in body)
    repeats = len({*labels}) < len(labels)
    if is_htseq or repeats or names.are_alike(corner, below[0]):
        return False
    raise InputError(
        f"{unit} {first.line} ({quoted(corner)}) holds numbers, which may be names or counts. "
        f"With {option('header_line')}, give {first.line} if it is the header or 0 if there is none."
    )


def _aligned(header: list[str], body: list[Row]) -> list[str]:
    """The header with one name for each column. R writes none above the row names."""
    width = _usual_width(body)
    if header[0].startswith("# "):  # as numpy.savetxt writes it
        header = [header[0][2:], *header[1:]]
    if header[0] == "#" and len(header) > width:
        header = header[1:]
    last_is_used = any(row.cells[-1] for row in body if len(row.cells) == width)
    if len(header) == width - 1 and (last_is_used or not header[-1]):
        return ["", *header]
    return header + [""] * (width - len(header))
