import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of reference data, which the project does not ship."""
    folder = os.environ.get("IZIDPY_TEST_DATA")
    if not folder:
        pytest.skip("IZIDPY_TEST_DATA is not set")
    return Path(folder)
