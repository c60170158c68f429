"""The plugin's answers to the core's hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures import hookimpl
from gamefeatures.modding import ModPlaces, Source
from gamefeatures_mods.finding import find_mods

if TYPE_CHECKING:
    import click


@hookimpl
def gamefeatures_find_mods(places: ModPlaces) -> list[Source]:
    return find_mods(places)


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_mods.command import mods

    return [mods]
