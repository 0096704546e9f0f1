"""The Pólya forest: the most accurate estimate."""

from typing import Any

from izidpy._seeds import Seed
from izidpy.factors._arguments import whole_number
from izidpy.factors._cells import Cells
from izidpy.factors._estimator import FactorDensity
from izidpy.factors._fitting import fit_forest, fitting_threads
from izidpy.factors._mixture import Mixture

MAX_TREES = 10_000


class PolyaForest(FactorDensity):
    """The joint distribution of factors with many categories, as an average of Pólya trees.

    Each tree chooses its cuts on a random half of the observations and is weighed on the other
    half, so a cut counts only as far as new data bear it out. There is nothing to tune. For
    regions that can be read, use `PolyaTree`.

    Parameters
    ----------
    n_trees : int, default 32
        More trees gain little; time and memory grow in proportion.
    categories : "auto", list of lists or dict of lists, default "auto"
        Each variable's categories, observed or not. By default they are a categorical column's
        own categories, or else the sorted labels that occur.
    workers : int, optional
        Threads; by default one for each core. The result does not depend on it.
    random_state : int, Generator or RandomState, optional

    Attributes
    ----------
    variables_ : list
        The variables' names, or their positions if they had none.
    categories_ : list of arrays
        Each variable's categories.
    n_observations_ : int
    seed_ : int
        The `random_state` that repeats this fit.

    Examples
    --------
    >>> import pandas as pd
    >>> from izidpy import PolyaForest
    >>> visits = pd.DataFrame({
    ...     "diagnosis": ["asthma", "asthma", "gout", "gout"],
    ...     "drug": ["salbutamol", "prednisone", "allopurinol", "prednisone"],
    ... })
    >>> forest = PolyaForest(random_state=0).fit(visits, sample_weight=[400, 100, 300, 200])
    >>> forest.conditional("drug", given={"diagnosis": "gout"}).round(1).to_dict()
    {'allopurinol': 0.6, 'prednisone': 0.4, 'salbutamol': 0.0}
    >>> bool(forest.to_dense().min() > 0)
    True
    """

    def __init__(
        self,
        n_trees: int = 32,
        *,
        categories: Any = "auto",
        workers: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_trees = n_trees
        self.categories = categories
        self.workers = workers
        self.random_state = random_state

    def _fit_cells(self, cells: Cells, seed: int) -> Mixture:
        n_trees = whole_number("n_trees", self.n_trees, 1, MAX_TREES)
        with fitting_threads(self.workers) as threads:
            return fit_forest(cells, n_trees, seed, threads)
