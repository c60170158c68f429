"""The plugin's answers to the core."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_display.command import play

    return [play]
