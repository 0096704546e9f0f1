"""The files that a command writes: checked before the run, and announced after it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from izidpy.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PATH = click.Path(path_type=Path)


def check_outputs(
    inputs: Iterable[Path | str], tables: Iterable[Path | None], report: Path | None = None
) -> None:
    from izidpy.io.output import TABLE_EXTENSIONS, check_output

    inputs = list(inputs)
    checked = [check_output(path, inputs, extensions=TABLE_EXTENSIONS) for path in tables if path]
    if report:
        checked.append(check_output(report, inputs, extensions=(".html", ".htm")))
    if len({path.resolve() for path in checked}) < len(checked):
        raise InputError("Two results would be written to one file. Give each its own name.")


def write(frame: "pd.DataFrame", path: Path | None) -> None:
    from izidpy.io import write_table

    if path:
        write_table(frame, path)
        click.echo(f"Wrote {path}", err=True)
