"""Shows the library's errors and warnings as plain messages."""

import warnings
from typing import Any

import click

from izidpy.errors import InputError, MissingDependencyError


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class PlainErrorGroup(click.Group):
    """A command group where bad input ends in one message and exit status 1, not a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise
            except (InputError, MissingDependencyError, OSError) as error:
                raise click.ClickException(str(error)) from error
