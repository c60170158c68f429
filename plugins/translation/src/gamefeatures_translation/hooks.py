"""The plugin's answers to the core."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gamefeatures import Feature, Game, hookimpl
from gamefeatures_translation.files import problems_of
from gamefeatures_translation.lookup import look_up
from gamefeatures_translation.menu import offer_languages

if TYPE_CHECKING:
    import click

    from gamefeatures.commands import Host


@hookimpl
def gamefeatures_translate(game: Game, text: str, context: str, n: float | None) -> str | None:
    return look_up(game, text, context, n)


@hookimpl
def gamefeatures_check_files(feature: Feature) -> list[str]:
    return list(problems_of(feature))


@hookimpl
def gamefeatures_use_host(game: Game, host: Host) -> None:
    offer_languages(game, host)


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    from gamefeatures_translation.command import translate

    return [translate]
