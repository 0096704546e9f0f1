"""Tasks that build their own environments. `nox` runs the tests; `nox --list` shows the rest."""

import os
import shutil

import nox

nox.needs_version = ">=2025.2.9"
nox.options.sessions = ["tests"]

PROJECT = nox.project.load_toml("pyproject.toml")
CONDA_TOOLS = ("micromamba", "mamba", "conda")
HAS_CONDA = any(map(shutil.which, CONDA_TOOLS))
ANY_BACKEND = "|".join([*CONDA_TOOLS, "venv"])
R_PACKAGES = ["extradistr", "jsonlite", "knitr", "mass", "pscl", "reticulate", "testthat"]


def group(name: str) -> tuple[str, ...]:
    return nox.project.dependency_groups(PROJECT, name)


def install_r(session: nox.Session) -> bool:
    """Install R from conda-forge if a conda tool made the environment. Is there an R now?"""
    if session.venv_backend not in CONDA_TOOLS:
        return shutil.which("R") is not None
    packages = ["r-base=4.4", "rpy2", *(f"r-{name}" for name in R_PACKAGES)]
    session.conda_install(*packages, channel="conda-forge")
    return True


@nox.session(
    python="3.12" if HAS_CONDA else None,
    venv_backend=ANY_BACKEND,
    venv_params=["--channel", "conda-forge"] if HAS_CONDA else [],
)
def tests(session: nox.Session) -> None:
    """Run the tests, with live R if there is a conda tool or an R."""
    has_r = install_r(session)
    session.install("-e", f".[formats,dask{',r' if has_r else ''}]", *group("test"))
    session.run("pytest", "--numprocesses=auto", "--maxprocesses=4", *session.posargs)
    if not has_r:
        session.warn("The tests that need R were skipped: install micromamba or R to run them.")


@nox.session(venv_backend="venv")
def lint(session: nox.Session) -> None:
    """Check style, types and the direction of imports."""
    session.install(*PROJECT["project"]["dependencies"], *group("lint"))
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports", env={"PYTHONPATH": os.curdir})
