"""The parts that BIOM, AnnData and Cell Ranger store alike in an HDF5 file."""

from collections.abc import Sequence
from typing import Any

from izidpy.io.limits import check_size


def read_names(dataset: Any) -> list[str]:
    """A dataset of names as text."""
    decode = bytes.decode if dataset.dtype.kind in "OS" else str
    return [*map(decode, dataset[()].tolist())]


def read_sparse(group: Any, shape: Sequence[int], *, by_row: bool) -> Any:
    """The compressed sparse matrix whose three arrays are in a group."""
    from scipy import sparse

    rows, columns = map(int, shape)
    check_size(rows, columns, stored=len(group["data"]))
    layout = sparse.csr_array if by_row else sparse.csc_array
    return layout(tuple(group[name][()] for name in ("data", "indices", "indptr")), (rows, columns))
