import json

import pandas as pd
import pytest


@pytest.fixture(scope="session")
def otu(reference_data):
    return pd.read_csv(reference_data / "otu.csv", index_col=0).T


@pytest.fixture(scope="session")
def hard(reference_data):
    """Look up a hard case: its input and its expected answer."""
    cases = json.loads((reference_data / "hard_cases.json").read_text("utf-8"))["cases"]
    return {case["id"]: (case["input"], case["expected"]) for case in cases}
