"""The errors and warnings that izidpy raises on purpose."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Data or an argument that cannot be used. The message names the cause and the place."""


class MissingDependencyError(ImportError):
    """Something optional is not installed. The message says how to install it."""


class IzidpyWarning(UserWarning):
    """A result that is right, but may not be what the caller had in mind."""


def import_optional(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import a module that one of izidpy's extras provides, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingDependencyError(
            f"{purpose} needs the Python module {error.name}, which is not installed. "
            f'In izidpy\'s source folder, run: pip install ".[{extra}]"'
        ) from error
