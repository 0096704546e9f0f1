"""Options for running on a whole count table, shared by the commands that do."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from izidpy.cli.options import Command, apply_options, seed_option, workers_option
from izidpy.errors import InputError, import_optional

_CONNECT_SECONDS = 15
_OPTIONS = [
    click.option(
        "--exposure",
        metavar="total|FILE",
        help="Sequencing depth: each sample's total count, or a table of sample names and depths.",
    ),
    seed_option,
    workers_option,
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
    click.option(
        "--progress/--no-progress", default=None, help="Progress bar.  [default: on a terminal]"
    ),
]


def run_options(command: Command) -> Command:
    """Add the options that `running` takes."""
    return apply_options(_OPTIONS, command)


def take_run_options(options: dict[str, Any]) -> dict[str, Any]:
    """Move these options out of a command's keyword arguments."""
    names = ("exposure", "seed", "workers", "scheduler", "progress")
    return {name: options.pop(name) for name in names} | {"thousands": options["thousands"]}


def exposure_files(exposure: str | None) -> list[str]:
    return [] if exposure is None or exposure.lower() == "total" else [exposure]


def load_exposure(exposure: str | None, thousands: str | None) -> Any:
    """What --exposure means to the library. A file has the table's separator of thousands."""
    from izidpy.io import read_exposure

    files = exposure_files(exposure)
    return read_exposure(files[0], thousands=thousands) if files else exposure


@contextmanager
def running(
    exposure: str | None,
    seed: int,
    workers: int | None,
    scheduler: str | None,
    progress: bool | None,
    thousands: str | None,
) -> Iterator[dict[str, Any]]:
    """Yield the keyword arguments that these options mean to the library."""
    arguments = {
        "exposure": load_exposure(exposure, thousands),
        "rng": seed,
        "workers": workers,
        "progress": sys.stderr.isatty() if progress is None else progress,
    }
    if scheduler is None:
        yield arguments
        return
    distributed = import_optional("distributed", extra="dask", purpose="--scheduler")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}: {error}") from error
    with client:
        if not client.nthreads():
            click.echo("The scheduler has no workers yet. Waiting for one.", err=True)
        yield arguments | {"executor": client.get_executor(pure=False)}
