"""The families of count distributions. A new one needs a file here and a place in `FAMILIES`."""

from izidpy.counts.families.base import Family
from izidpy.counts.families.beta_binomial import BetaBinomial
from izidpy.counts.families.beta_negative_binomial import BetaNegativeBinomial
from izidpy.counts.families.negative_binomial import NegativeBinomial
from izidpy.counts.families.poisson import Poisson

__all__ = ["FAMILIES", "Family"]

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (Poisson(), NegativeBinomial(), BetaBinomial(), BetaNegativeBinomial())
}
