"""BIOM tables: JSON, HDF5, and HDF5 inside a QIIME 2 artifact."""

import json
import re
import zipfile
from typing import IO, Any

from izidpy.errors import InputError, import_optional
from izidpy.io.assemble import Labelled
from izidpy.io.hdf5 import read_names, read_sparse
from izidpy.io.limits import check_bytes, check_size
from izidpy.io.request import Request
from izidpy.io.source import in_memory, read_text

_AXES = {"observation": "feature", "sample": "sample"}


def read_biom_json(stream: IO[bytes], request: Request) -> Labelled:
    """A BIOM 1.0 table."""
    request.allow("a BIOM table", "encoding")
    biom = import_optional("biom", extra="formats", purpose="Reading a BIOM table")
    document = json.load(read_text(stream, request))
    if missing := [key for key in ("rows", "columns", "data", "shape") if key not in document]:
        raise InputError(f"this is JSON, but not a BIOM table: it has no {missing[0]!r}.")
    check_size(*document["shape"], stored=len(document["data"]))  # type: ignore[misc]
    for entry in (*document["rows"], *document["columns"]):
        entry.setdefault("metadata", None)
    # The counts are checked later. Declared as "int", fractions would be cut off here.
    document |= {"matrix_element_type": "float"}
    for key in ("type", "generated_by", "date"):
        document.setdefault(key, None)
    # Duplicate names are let through, since biom refuses them without saying which they are.
    with biom.err.errstate(obsdup="ignore", sampdup="ignore"):
        table = biom.Table.from_json(document)
    for axis, what in _AXES.items():
        if metadata := table.metadata(axis=axis):
            request.set_aside(f"{what} annotation", [*metadata[0]])
    rows, columns = ([*map(str, table.ids(axis))] for axis in _AXES)
    return Labelled(table.matrix_data.tocsr(), rows, columns).fix_axis("rows", "BIOM")


def read_biom_hdf5(file: Any, request: Request) -> Labelled:
    """A BIOM 2 table, from an open h5py file. Its annotations are not loaded."""
    request.allow("a BIOM table")
    values = read_sparse(file["observation/matrix"], file.attrs["shape"], by_row=True)
    for axis, what in _AXES.items():
        annotations = file[axis].get("metadata")  # version 2.0 has one JSON text, not a group
        request.set_aside(f"{what} annotation", [*getattr(annotations, "keys", list)()])
    rows, columns = (read_names(file[axis]["ids"]) for axis in _AXES)
    return Labelled(values, rows, columns).fix_axis("rows", "BIOM")


def is_artifact(archive: zipfile.ZipFile) -> bool:
    """Whether the archive is a QIIME 2 artifact."""
    return any(re.fullmatch("[^/]+/metadata.yaml", name) for name in archive.namelist())


def open_artifact(archive: zipfile.ZipFile) -> IO[bytes]:
    """The BIOM file of an artifact that holds counts."""
    members = archive.namelist()
    description = next(name for name in members if re.fullmatch("[^/]+/metadata.yaml", name))
    with archive.open(description) as file:
        declared = re.search(r"^type:\s*(.*\S)", file.read(2**16).decode(), re.MULTILINE)
    kind = declared[1] if declared else "of no declared type"
    table = description.replace("metadata.yaml", "data/feature-table.biom")
    if "FeatureTable[Frequency" not in kind or table not in members:
        raise InputError(
            f"this QIIME 2 artifact is {kind}, but raw counts are a FeatureTable[Frequency]. "
            "Relative abundances and normalised values cannot be fitted."
        )
    check_bytes(archive.getinfo(table).file_size)
    return in_memory(archive.open(table))
