import shutil
import subprocess

import pytest


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file and return its path."""

    def save(contents, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return save


@pytest.fixture(scope="session")
def run_r():
    """Run R source in a folder and return what it prints."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")

    def run(source, folder):
        done = subprocess.run(
            ["Rscript", "-"], input=source, cwd=folder, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
