"""The bridge between izidpy and R.

The public names are listed in `__init__.pyi`. R starts only when one of them needs it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
