"""`izidpy demo`."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path

import click

from izidpy.cli.options import seed_option
from izidpy.cli.outputs import PATH, check_outputs, write_page

_NAME = "izidpy-demo"
_NOTE = "The table is simulated, by izidpy.datasets.make_taxa."


@click.command()
@seed_option
@click.option(
    "--report", type=PATH, help=f"Write the report here.  [default: a new file, {_NAME}.html]"
)
@click.option("--no-report", is_flag=True, help="Write no file.")
def demo(seed: int, report: Path | None, no_report: bool) -> None:
    """Identify the models of a simulated table, and compare them with the truth."""
    from izidpy import identify
    from izidpy.datasets import make_taxa

    if report and no_report:
        raise click.UsageError("Give --report or --no-report, not both.")
    check_outputs([], [], report)
    counts, truth = make_taxa(rng=seed)
    started = time.perf_counter()
    result = identify(counts, rng=seed, progress=sys.stderr.isatty())
    seconds = time.perf_counter() - started
    click.echo(result.summary())
    fits = result.to_frame()
    true_fits = fits[fits["model"] == fits["feature"].map(truth["model"])]
    recovered = true_fits.groupby("model", sort=False)["best"].agg(["sum", "size"])
    click.echo(
        f"\nRecovered the true model, alone or in a tie, for {true_fits['best'].sum()} of "
        f"{len(truth)} taxa in {seconds:.1f} s:"
    )
    click.echo(
        "  " + "  ".join(f"{model} {hits}/{of}" for model, hits, of in recovered.itertuples())
    )
    click.echo("\nOn your own table: izidpy identify TABLE.csv -o results.csv --report report.html")
    if not no_report:
        with nullcontext(report) if report else _new_file() as path:
            write_page(result, path, "Count models of simulated taxa", [_NOTE])


@contextmanager
def _new_file() -> Iterator[Path | None]:
    """Claim a name that nothing in this folder has. None if the folder cannot be written to."""
    for number in count(1):
        path = Path(f"{_NAME}.html" if number == 1 else f"{_NAME}-{number}.html")
        try:
            path.touch(exist_ok=False)
            break
        except FileExistsError:
            continue
        except OSError as error:
            click.echo(f"No report: {error.strerror} in this folder. Use --report PATH.", err=True)
            yield None
            return
    try:
        yield path
    except BaseException:
        path.unlink(missing_ok=True)
        raise
