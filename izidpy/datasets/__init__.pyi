from .otu import load_otu

__all__ = ["load_otu"]
