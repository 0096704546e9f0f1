"""Installs the R package that ships inside this one, tied to this Python."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from izidpy.errors import MissingDependencyError, import_optional
from r_compat.session import FOLDER, missing_packages, r_program

SOURCE = FOLDER / "rpackage"

# Prints R's first library, the user's own, and those of the named packages that are installed.
_SURVEY = """
writeLines(c(.libPaths()[1], path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][1])))
for (name in commandArgs(TRUE)) if (nzchar(system.file(package = name))) writeLines(name)
"""
_TRIAL = "library(izidpy, lib.loc = commandArgs(TRUE)); invisible(poisson.mle(1:3))"


def install(library: Path | None = None, *, vignette: bool = True) -> Path:
    """Install into `library`, by default R's first or else the user's own. Returns that folder."""
    r_program("R")
    import_optional("rdata", extra="rds", purpose="The R package")
    with tempfile.TemporaryDirectory() as folder:
        survey = _rscript(_SURVEY, "reticulate", "knitr", failure="R does not start")
        first, own, *found = survey.splitlines()
        if "reticulate" not in found:
            raise missing_packages(["reticulate"])
        library = (library or Path(first if os.access(first, os.W_OK) else own)).absolute()
        library.mkdir(parents=True, exist_ok=True)
        source = tied_copy(Path(folder))
        if vignette and "knitr" in found:
            source = build(source)
        _run("R", "CMD", "INSTALL", "-l", library, source, failure="R could not install it")
    _rscript(_TRIAL, library, failure=f"The R package is in {library}, but its first call failed")
    return library


def tied_copy(folder: Path) -> Path:
    """A copy of the package's source that names this Python."""
    source = shutil.copytree(SOURCE, folder / "izidpy", copy_function=shutil.copyfile)
    (source / "inst").mkdir(exist_ok=True)
    (source / "inst" / "python").write_bytes(os.fsencode(sys.executable) + b"\n")
    return source


def build(source: Path) -> Path:
    """The package's archive, with its vignette built, beside the source."""
    _run("R", "CMD", "build", source.name, cwd=source.parent, failure="R could not build it")
    return next(source.parent.glob("izidpy_*.tar.gz"))


def _rscript(source: str, *arguments: object, failure: str) -> str:
    return _run("Rscript", "-", *arguments, source=source, failure=failure)


def _run(
    program: str, *arguments: object, failure: str, source: str = "", cwd: Path | None = None
) -> str:
    done = subprocess.run(
        [r_program(program), *map(str, arguments)],
        input=source,
        cwd=cwd,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise MissingDependencyError(f"{failure}:\n{(done.stdout + done.stderr).strip()[-3000:]}")
    return done.stdout
