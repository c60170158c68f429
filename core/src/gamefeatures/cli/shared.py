"""The engine and the options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from gamefeatures.cli.output import plugins_print_to_stderr
from gamefeatures.game.engine import Engine

F = TypeVar("F", bound=Callable[..., Any])

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
verbose_option = click.option(
    "-v", "--verbose", is_flag=True, expose_value=False, help="Show the load log and tracebacks."
)


def choice_options(command: F) -> F:
    """Add the options that choose an experience and its features."""
    options = [
        click.option("--experience", metavar="ID", help="Use this instead of the map's."),
        click.option(
            "--enable",
            metavar="FEATURE",
            multiple=True,
            help="Add a feature, by name, path or URL.",
        ),
        click.option("--disable", metavar="FEATURE", multiple=True, help="Leave a feature out."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def engine_of(ctx: click.Context, dedicated: bool = False) -> Engine:
    """Return the command's engine, which is started on first use and closed with the command."""
    root = ctx.find_root()
    if root.obj is None:
        with plugins_print_to_stderr():
            root.obj = Engine(seed=0, dedicated=dedicated)
        root.call_on_close(lambda: _close(root.obj))
    engine: Engine = root.obj
    return engine


def _close(engine: Engine) -> None:
    with plugins_print_to_stderr():
        engine.close()
