"""The plugin's answers to the core's hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures import Game, hookimpl
from gamefeatures.modding import ModPlaces, Source
from gamefeatures_mods.finding import find_mods

if TYPE_CHECKING:
    import click

    from gamefeatures.commands import Host

_MENUS = "mods.menus"
"""The key under which a command's options hold its window's ModMenus."""


@hookimpl
def gamefeatures_find_mods(places: ModPlaces) -> list[Source]:
    return find_mods(places)


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_mods.command import mods

    return [mods]


@hookimpl
def gamefeatures_use_host(game: Game, host: Host) -> None:
    from gamefeatures_mods.menus.entries import ModMenus

    host.command.options.setdefault(_MENUS, ModMenus(host)).add_to(game)
