"""The plugin's answer to the core's hook."""

import click

from gamefeatures import hookimpl
from gamefeatures_bundle.making.command import bundle


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    return [bundle]
