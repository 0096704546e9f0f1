from . import datasets, io
from .binary.baselines import BlockHistogram, block_r2
from .binary.compare import compare_representations
from .binary.comparison import Comparison
from .binary.frailty import frailty_index
from .binary.histogram import joint_histogram
from .binary.logistic_pca import LogisticPCA
from .binary.logistic_svd import LogisticSVD
from .binary.pca import BinaryPCA
from .errors import InputError, IzidpyWarning
from .factors import PolyaForest, PolyaTree
from .io import CountTable, read_counts

__version__: str
__all__ = [
    "BinaryPCA",
    "BlockHistogram",
    "Comparison",
    "CountTable",
    "InputError",
    "IzidpyWarning",
    "LogisticPCA",
    "LogisticSVD",
    "PolyaForest",
    "PolyaTree",
    "block_r2",
    "compare_representations",
    "datasets",
    "frailty_index",
    "io",
    "joint_histogram",
    "read_counts",
]
