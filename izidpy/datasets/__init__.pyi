from .otu import load_otu
from .simulated import make_taxa

__all__ = ["load_otu", "make_taxa"]
