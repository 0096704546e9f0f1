"""Joint distributions of factors with many unordered categories, by optional Pólya trees."""

from izidpy.factors.forest import PolyaForest
from izidpy.factors.tree import PolyaTree

__all__ = ["PolyaForest", "PolyaTree"]
