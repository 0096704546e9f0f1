"""Time and memory to read a count table, beside the usual reader of each format.

Run with `python -m benchmarks.readers`. Each reading runs in a fresh process, after its imports.
Memory is the rise of the process's peak resident size, and is measured on Linux only.
"""

import gzip
import importlib
import multiprocessing
import re
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmwrite

from benchmarks.timing import measure, print_table, run_r
from izidpy.io import RMatrix, read_counts, to_r_bytes

R_READER = """
path <- commandArgs(TRUE)
read <- if (endsWith(path, ".rds")) readRDS else function(p) read.csv(p, row.names = 1)
cat(sum(system.time(read(path))[1:2]))
"""
R_CELLS = 20_000_000  # above this, read.csv alone would take most of the run
PEERS = {
    "csv": "pandas.read_csv",
    "csv.gz": "pandas.read_csv",
    "xlsx": "pandas.read_excel",
    "parquet": "pandas.read_parquet",
    "rds": "rdata.read_rds",
    "biom": "biom.load_table",
    "h5ad": "anndata.read_h5ad",
    "mtx": "anndata.io.read_mtx",
}
# Format, features, samples and the share of cells that are not zero.
CASES = [
    ("csv", 2_000, 300, 0.1),
    ("csv", 20_000, 300, 0.1),
    ("csv", 60_000, 24, 0.7),
    ("csv.gz", 20_000, 300, 0.1),
    ("csv", 2_000, 5_000, 0.05),
    ("csv", 20_000, 5_000, 0.05),
    *[("xlsx", size, 100, 0.1) for size in (500, 5_000)],
    *[(kind, size, 300, 0.1) for kind in ("parquet", "rds", "biom") for size in (2_000, 20_000)],
    *[(kind, 20_000, cells, 0.03) for kind in ("h5ad", "mtx") for cells in (2_000, 20_000)],
]


def simulate(features: int, samples: int, filled: float) -> Any:
    """Features × samples, with counts that are larger in fuller tables."""
    rng = np.random.default_rng(0)
    cells = np.cumsum(rng.geometric(filled, int(features * samples * filled))) - 1
    cells = cells[cells < features * samples]
    counts = np.ceil(rng.lognormal(6 * filled, 1.5, len(cells))).astype(np.int32)
    return sparse.csr_array((counts, np.divmod(cells, samples)), shape=(features, samples))


def save(matrix: Any, kind: str, folder: Path) -> Path:
    """Write the table as its usual source does."""
    genes = [f"ENSG{number:011}" for number in range(matrix.shape[0])]
    samples = [f"S{number}" for number in range(matrix.shape[1])]
    path = folder / f"matrix.{kind}"
    if kind.startswith("csv"):
        texts = np.arange(matrix.max() + 1).astype(str).astype(object)
        with gzip.open(path, "wt", 6) if kind == "csv.gz" else path.open("w") as file:
            print("gene", *samples, sep=",", file=file)
            for at in range(0, len(genes), 500):
                rows = texts[matrix[at : at + 500].toarray()].tolist()
                for gene, row in zip(genes[at : at + 500], rows, strict=True):
                    print(gene, ",".join(row), sep=",", file=file)
    elif kind == "xlsx":
        pd.DataFrame(matrix.toarray(), genes, samples).to_excel(path)
    elif kind == "parquet":
        pd.DataFrame(matrix.toarray(), genes, samples).to_parquet(path)
    elif kind == "rds":
        path.write_bytes(gzip.compress(to_r_bytes(RMatrix(matrix.toarray(), genes, samples)), 6))
    elif kind == "biom":
        import biom
        import h5py

        with h5py.File(path, "w") as hdf5:
            biom.Table(sparse.csr_matrix(matrix), genes, samples).to_hdf5(hdf5, "benchmark")
    elif kind == "h5ad":
        import anndata

        obs, var = pd.DataFrame(index=samples), pd.DataFrame(index=genes)
        anndata.AnnData(sparse.csr_matrix(matrix.T, dtype=np.float32), obs, var).write_h5ad(path)
    else:
        mmwrite(path, matrix.tocsc())
        (folder / "features.tsv").write_text("\n".join(genes))
        (folder / "barcodes.tsv").write_text("\n".join(samples))
    return path


def resident_megabytes(field: str) -> float:
    status = Path("/proc/self/status")
    found = re.search(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else float("nan")


def read_once(reader: str, path: Path, tiny: Path) -> tuple[float, float]:
    """CPU seconds and megabytes for one reading, after a tiny table has paid for the imports."""
    module, _, name = reader.rpartition(".")
    read = getattr(importlib.import_module(module), name)
    options = {"index_col": 0} if name in ("read_csv", "read_excel") else {}
    read(tiny, **options)
    before = resident_megabytes("VmRSS")
    seconds = measure(lambda: read(path, **options), repeats=1).cpu
    megabytes = resident_megabytes("VmHWM") - before
    seconds = min(seconds, measure(lambda: read(path, **options), 1 if seconds > 0.5 else 3).cpu)
    return seconds, megabytes


def in_fresh_process(reader: str, path: Path, tiny: Path) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(read_once, reader, path, tiny).result()


def rows() -> Iterator[list[object]]:
    for kind, features, samples, filled in CASES:
        with tempfile.TemporaryDirectory() as large, tempfile.TemporaryDirectory() as small:
            matrix = simulate(features, samples, filled)
            path, tiny = (
                save(matrix, kind, Path(large)),
                save(simulate(9, 9, 0.5), kind, Path(small)),
            )
            if read_counts(path).counts.sum() != matrix.sum():
                raise AssertionError(f"{kind} was misread")
            seconds, megabytes = in_fresh_process("izidpy.read_counts", path, tiny)
            ours = [kind, f"{features:,} × {samples:,}", seconds, f"{megabytes:.0f}"]
            peer, peer_megabytes = in_fresh_process(PEERS[kind], path, tiny)
            yield [*ours, PEERS[kind], peer, f"{peer_megabytes:.0f}", peer / seconds]
            if kind in ("csv", "rds") and features * samples <= R_CELLS and shutil.which("Rscript"):
                peer = float(run_r(R_READER, path))
                name = "R read.csv" if kind == "csv" else "R readRDS"
                yield [*ours, name, peer, "", peer / seconds]


if __name__ == "__main__":
    header = ["Format", "Features × samples", "CPU s", "MB", "Peer", "Peer CPU s", "Peer MB"]
    print_table([*header, "Times faster"], rows())
