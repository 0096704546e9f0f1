"""`izidpy demo`."""

import sys
import time

import click


@click.command()
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
def demo(seed: int) -> None:
    """Identify the models of a simulated table, and compare them with the truth."""
    from izidpy import identify
    from izidpy.datasets import make_taxa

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
    click.echo("\nOn your own table: izidpy identify TABLE.csv --out results.csv")
