"""What a release stored still opens and works. Never rewrite these files: add one for each release.

`python tests/stored/test_stored.py` writes the current release's.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import izidpy
from r_compat import read_rds, write_rds

FOLDER = Path(__file__).parent
X = [0, 0, 0, 0, 1, 2, 3, 3, 4, 5, 7, 9] * 3
LABELS = pd.DataFrame({"a": list("xxyyz") * 4, "b": list("ppqqq") * 4})
DEFICITS = pd.DataFrame((np.arange(36)[:, None] >> np.arange(4)) & 1, columns=list("abcd"))


def results():
    return {
        "fit": izidpy.fit(X, "zip"),
        "goodness": izidpy.goodness_of_fit(X, "zip", 19, rng=0),
        "kstest": izidpy.dis_kstest(X, 31, distri="zip", rng=0),
        "identification": izidpy.identify({"x": X}, ["poisson", "zip"], 19, rng=0),
        "tree": izidpy.PolyaTree(random_state=0).fit(LABELS),
        "forest": izidpy.PolyaForest(n_trees=2, random_state=0).fit(LABELS),
        "pca": izidpy.BinaryPCA(2).fit(DEFICITS),
        "logistic_pca": izidpy.LogisticPCA(2).fit(DEFICITS),
        "logistic_svd": izidpy.LogisticSVD(2, ridge=1).fit(DEFICITS),
    }


def uses(saved):
    """Numbers that need each result to be whole."""
    return {
        "se": saved["fit"].se["lambda"],
        "pvalue": saved["goodness"].pvalue_interval[1],
        "refits": saved["kstest"].mle_new.mean(),
        "tail": saved["identification"].distribution("x").sf(4),
        **{name: saved[name].score(LABELS) for name in ("tree", "forest")},
        **{
            name: saved[name].transform(DEFICITS).iloc[5, 0]
            for name in ("pca", "logistic_pca", "logistic_svd")
        },
    }


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.rds")), ids=lambda path: path.stem)
def test_stored_results_give_the_numbers_that_they_gave(path):
    pytest.importorskip("rdata")
    saved = read_rds(path)
    assert uses(saved) == pytest.approx(dict(saved["numbers"]), rel=1e-4)


if __name__ == "__main__":
    current = results()
    write_rds(current | {"numbers": pd.Series(uses(current))}, FOLDER / f"{izidpy.__version__}.rds")
