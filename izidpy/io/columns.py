"""Decides which column of a table names its rows, which hold counts, and which are set aside."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from izidpy.errors import InputError
from izidpy.io import names
from izidpy.io.cells import are_consecutive, has_leading_zero, is_number, is_text
from izidpy.io.request import Request, choose, option, quoted

FirstCells = Callable[[int], Sequence[str]]  # the first cells of a column, as text


@dataclass(frozen=True)
class Roles:
    identifier: int | None
    counts: list[int]
    blank: list[int]  # no name and, so far, no cells


def _is_text_column(cells: Sequence[str]) -> bool:
    return not any(map(is_number, cells)) and any(map(is_text, cells))


def _are_row_numbers(cells: Sequence[str], next_name: str) -> bool:
    """Whether R or pandas wrote these beside the real names. Filtering leaves gaps in them."""
    is_key = names.is_identifier(next_name) and "name" not in next_name.lower()
    return are_consecutive(cells) or (is_key and all(map(str.isdecimal, cells)))


def assign_roles(header: Sequence[str], first_cells: FirstCells, request: Request) -> Roles:
    """Give each column its role, and note those that are set aside."""
    blank = [at for at, name in enumerate(header) if not name and not any(first_cells(at))]
    candidates = sorted({*range(len(header))} - {*blank})
    identifier = _find_identifier(header, candidates, first_cells, request)
    corner = "" if identifier is None else header[identifier]
    annotations = annotation_columns(header, first_cells, corner, request)
    ignore = {*request.ignore}
    counts, aside = [], []
    for at in candidates:
        name = header[at]
        if at == identifier:
            continue
        if name in ignore:
            request.ignored.add(name)
        elif at == candidates[0] and identifier is not None and names.is_unnamed(name):
            name = name or "row numbers"
        elif at not in annotations and not _is_text_column(first_cells(at)):
            counts.append(at)
            continue
        aside.append(name or f"column {at + 1}")
    if not counts:
        raise InputError(
            "no column holds counts. If the columns were not told apart, name the separator with "
            f"{option('delimiter')}."
        )
    request.set_aside("column", aside)
    return Roles(identifier, counts, blank)


def annotation_columns(
    header: Sequence[str], first_cells: FirstCells, corner: str, request: Request
) -> set[int]:
    """The columns whose names say that they are not counts. `corner` heads the rows' names."""
    holds_features = request.features == "columns" or (
        request.features is None and names.has_samples_in_rows(corner, header) is not False
    )
    return {
        *(at for at, name in enumerate(header) if names.is_annotation(name)),
        *names.coordinate_columns(header, first_cells),
        *(names.traits(header) if holds_features else ()),
    }


def _find_identifier(
    header: Sequence[str], candidates: list[int], first_cells: FirstCells, request: Request
) -> int | None:
    if request.id_column is not None:
        if request.id_column.lower() == "none" and request.id_column not in header:
            return None
        by_number = {str(at + 1): at for at in range(len(header))}
        if request.id_column in by_number and request.id_column not in header:
            return by_number[request.id_column]
        return header.index(choose(header, request.id_column, "column", "id_column"))
    if not candidates:
        return None

    def is_distinct(at: int) -> bool:
        return len({*first_cells(at)}) == len(first_cells(at))

    def is_free_text(at: int) -> bool:
        return _is_text_column(first_cells(at)) and not names.is_annotation(header[at])

    first, *others = [at for at in candidates if header[at] not in request.ignore] or candidates
    if not others:
        return None
    nearby = others[:12] + others[-12:]
    name, cells = header[first], first_cells(first)
    later = (at for at in nearby if names.is_identifier(header[at]) and is_distinct(at))
    if names.is_unnamed(name) and (any(header) or is_distinct(first)):
        if _are_row_numbers(cells, header[others[0]]) and is_distinct(others[0]):
            second = others[0]
            if names.is_identifier(header[second]) or is_free_text(second):
                return second
        if any(header) or are_consecutive(cells) or any(map(is_text, cells)):
            return first
    if names.is_identifier(name):
        return first
    if names.is_annotation(name):
        return next(later, first if is_distinct(first) or _is_text_column(cells) else None)
    if any(is_text(cell) or has_leading_zero(cell) for cell in cells):
        return first if is_distinct(first) else next(later, first)
    named_later = next(later, None)
    if named_later is not None:
        return named_later
    like_the_next = names.are_alike(name, header[others[0]]) or names.are_sequences([name])
    if like_the_next or not is_distinct(first) or not all(map(str.isdecimal, cells)):
        return next((at for at in nearby if is_free_text(at) and is_distinct(at)), None)
    raise InputError(
        f"column 1 ({quoted(name or cells[0])}) holds numbers, which may be names or counts. With "
        f'{option("id_column")}, give 1 if it names the rows, or "none" if it is counts.'
    )
