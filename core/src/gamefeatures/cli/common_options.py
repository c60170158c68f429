"""The engine and the options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from gamefeatures.cli.output import plugins_print_to_stderr
from gamefeatures.game.engine import Engine, core_of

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


class _CommandEngine(Engine):
    """An engine that imports and downloads nothing of the project's until a game needs it."""

    def _start(self) -> None:
        core_of(self).features.browsing = True
        core_of(self).features.catalog.discover()


def bare_engine(ctx: click.Context, dedicated: bool = False) -> Engine:
    """Return the command's engine, which is started on first use and closed with the command."""
    root = ctx.find_root()
    if root.obj is None:
        root.obj = _CommandEngine(seed=0, dedicated=dedicated)
        root.call_on_close(lambda: close_engine(root))
    engine: Engine = root.obj
    return engine


def engine_of(ctx: click.Context) -> Engine:
    """Return the command's engine, with the manifests of the project's features read."""
    engine = bare_engine(ctx)
    core_of(engine).run(core_of(engine).project.read())
    return engine


def close_engine(ctx: click.Context) -> None:
    root = ctx.find_root()
    engine, root.obj = root.obj, None
    if engine is not None:
        with plugins_print_to_stderr():
            engine.close()
