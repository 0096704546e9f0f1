from .errors import InputError, IzidpyWarning

__version__: str
__all__ = ["InputError", "IzidpyWarning"]
