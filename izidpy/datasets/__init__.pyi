from .deficits import make_deficits
from .otu import load_otu
from .reads import make_reads
from .simulated import make_taxa
from .visits import make_visits

__all__ = ["load_otu", "make_deficits", "make_reads", "make_taxa", "make_visits"]
