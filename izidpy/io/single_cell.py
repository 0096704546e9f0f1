"""Single-cell formats: AnnData's .h5ad, and Cell Ranger's folders and .h5 files."""

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from izidpy.errors import InputError, import_optional
from izidpy.io.assemble import LARGE, Labelled, first_bad_value, refuse_value, stack_blocks
from izidpy.io.limits import check_size
from izidpy.io.request import Request, choose, listed, option
from izidpy.io.source import open_binary, read_text

_MATRIX_FILE = re.compile(r"(.*?)matrix\.mtx(\.gz)?", re.IGNORECASE)
_GENES = "Gene Expression"


def read_h5ad(file: Any, request: Request) -> Labelled:
    """One matrix of an AnnData file, from an open h5py file. The others are not loaded."""
    request.allow("an .h5ad file", "layer")
    anndata = import_optional("anndata", extra="formats", purpose="Reading an .h5ad file")
    places = {name: f"layers/{name}" for name in file.get("layers", ())}
    places |= {name: at for name, at in (("raw", "raw/X"), ("X", "X")) if name not in places}
    places = {name: at for name, at in places.items() if at in file and _shape(file[at])}
    if not places:
        raise InputError("the file has no matrix.")
    wanted = request.layer or ("X" if "X" in places else None)
    layer = choose([*places], wanted, "layer", "layer")
    others = [name for name in places if name != layer]
    request.set_aside("layer", others)
    advice = f"With {option('layer')}, try: {listed(others)}." if others else ""
    stored = file[places[layer]]
    is_dense = hasattr(stored, "shape")
    check_size(*_shape(stored), stored=None if is_dense else len(stored["data"]))  # type: ignore[misc]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", anndata.OldFormatWarning)
        cells, genes = (
            _frame_index(file[at], anndata)
            for at in ("obs", "raw/var" if places[layer] == "raw/X" else "var")
        )
        if is_dense and stored.size >= LARGE:
            values = stack_blocks(_dense_blocks(stored, cells, genes, advice), large=True)
        else:
            values = anndata.io.read_elem(stored)
    return Labelled(values, cells, genes, advice=advice).fix_axis("columns", "AnnData")


def _shape(stored: Any) -> tuple[int, ...]:
    """The shape of a dense or sparse matrix, or () for the placeholder of an absent one."""
    if hasattr(stored, "shape"):
        return stored.shape or ()
    return tuple(stored.attrs.get("shape", stored.attrs.get("h5sparse_shape", ())))


def _frame_index(stored: Any, anndata: Any) -> list[str]:
    if hasattr(stored, "dtype"):  # anndata before 0.7 wrote one record array
        return [name.decode() for name in stored[stored.dtype.names[0]]]
    return [*map(str, anndata.io.read_elem(stored[stored.attrs["_index"]]).tolist())]


def _dense_blocks(
    stored: Any, cells: list[str], genes: list[str], advice: str
) -> Iterator[NDArray[Any]]:
    step = stored.chunks[0] if stored.chunks else 1
    step *= max(1, 2**20 // (step * len(genes)))
    for start in range(0, len(stored), step):
        block = stored[start : start + step]
        if (bad := first_bad_value(block.ravel())) is not None:
            row, column = divmod(bad, len(genes))
            raise refuse_value(block[row, column], cells[start + row], genes[column], advice)
        yield block


def read_tenx_hdf5(file: Any, request: Request) -> Labelled:
    """A Cell Ranger .h5 file. Version 2 has a group for each genome, later ones one "matrix"."""
    from scipy import sparse

    request.allow("a Cell Ranger file", "layer")
    groups = [name for name in file if "barcodes" in file[name]]
    is_current = groups == ["matrix"]
    group = file[choose(groups, None if is_current else request.layer, "genome", "layer")]
    shape = tuple(group["shape"][()])
    check_size(*shape, stored=len(group["data"]))  # type: ignore[misc]
    arrays = tuple(group[name][()] for name in ("data", "indices", "indptr"))
    values = sparse.csc_array(arrays, shape=shape)
    values.check_format()

    def texts(name: str) -> list[str]:
        return [text.decode() for text in group[name][()].tolist()]

    table = Labelled(values, texts("features/id" if is_current else "genes"), texts("barcodes"))
    if is_current:
        _keep_one_type(table, texts("features/feature_type"), request)
    return table.fix_axis("rows", "Cell Ranger")


def read_tenx_folder(path: Path, request: Request) -> Labelled:
    """A Cell Ranger folder, given as the folder or as its matrix file."""
    from scipy.io import mminfo, mmread

    request.allow("a Cell Ranger folder", "layer", "encoding")
    matrix = _find_matrix(path) if path.is_dir() else path
    named = _MATRIX_FILE.fullmatch(matrix.name)
    prefix = named[1] if named else ""  # GEO puts the sample's name before each file's
    features = _read_list(matrix.parent, prefix, ("features", "genes"), request)
    barcodes = _read_list(matrix.parent, prefix, ("barcodes",), request)
    rows, columns, stored, layout, *_ = mminfo(matrix)
    check_size(rows, columns, stored)
    if (rows, columns) != (len(features), len(barcodes)):
        raise InputError(
            f"the matrix is {rows:,} × {columns:,}, but {len(features):,} features and "
            f"{len(barcodes):,} barcodes are listed. The files must come from the same run, "
            "with no header in the two lists."
        )
    values = mmread(matrix)
    table = Labelled(
        values if layout == "array" else values.tocsr(),
        [cells[0] for cells in features],
        [cells[0] for cells in barcodes],
    )
    types = [cells[2] if len(cells) > 2 else _GENES for cells in features]
    _keep_one_type(table, types, request)
    return table.fix_axis("rows", "Cell Ranger")


def _find_matrix(folder: Path) -> Path:
    for pattern in ("*", "*/*"):
        found = [file for file in sorted(folder.glob(pattern)) if _MATRIX_FILE.fullmatch(file.name)]
        distinct = [file for file in found if file.with_suffix("") not in found]
        if len(distinct) == 1:
            return distinct[0]
        if distinct:
            choices = listed([file.relative_to(folder) for file in distinct])
            raise InputError(f"the folder holds several matrices. Give one of: {choices}.")
    raise InputError(
        "this is a folder, but has no matrix.mtx as Cell Ranger's do. Give the table's own file."
    )


def _read_list(
    folder: Path, prefix: str, stems: Sequence[str], request: Request
) -> list[list[str]]:
    files = {file.name.lower(): file for file in folder.iterdir()}
    for name in (f"{prefix}{stem}.tsv{end}".lower() for stem in stems for end in ("", ".gz")):
        if name in files:
            with open_binary(files[name]) as stream:
                lines = filter(None, map(str.strip, read_text(stream, request)))
                return [[cell.strip(' "') for cell in line.split("\t")] for line in lines]
    raise InputError(f"there is no {prefix}{stems[0]}.tsv or .tsv.gz beside the matrix. Add it.")


def _keep_one_type(table: Labelled, types: list[str], request: Request) -> None:
    """Keep genes, or the feature type that `layer` names, apart from antibodies and the like."""
    kinds = [*dict.fromkeys(types)]
    wanted = request.layer or (_GENES if _GENES in kinds else None)
    kind = choose(kinds, wanted, "feature type", "layer") if kinds else _GENES
    table.drop("rows", np.flatnonzero(np.array(types) != kind).tolist())
    request.set_aside("feature type", [other for other in kinds if other != kind])
