from . import datasets, io
from .errors import InputError, IzidpyWarning
from .io import CountTable, read_counts

__version__: str
__all__ = ["CountTable", "InputError", "IzidpyWarning", "datasets", "io", "read_counts"]
