"""The `izidpy` command. Subcommands import the library only when they run, so `--help` is quick."""

import click

from izidpy import __version__
from izidpy.cli.demo import demo
from izidpy.cli.density import density
from izidpy.cli.group import PlainErrorGroup
from izidpy.cli.identify import identify
from izidpy.cli.inflation import inflation
from izidpy.cli.pca import pca


@click.group(cls=PlainErrorGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="izidpy")
def main() -> None:
    """Distributions of sparse discrete biomedical data."""


main.add_command(demo)
main.add_command(identify)
main.add_command(inflation)
main.add_command(pca)
main.add_command(density)
