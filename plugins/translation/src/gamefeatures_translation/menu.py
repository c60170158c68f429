"""The choice of a language, for any `Host`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from gamefeatures import Button, Column, Element, Game, Row, Text, Widget
from gamefeatures_translation.choice import ORIGINAL, choose_language, language_of, preferences
from gamefeatures_translation.lookup import languages_in

if TYPE_CHECKING:
    from gamefeatures.commands import Host

_IN_A_COLUMN = 12


def add_language_button(game: Game, host: Host) -> None:
    def view() -> Element:
        return Button(game.tr("Language"), lambda: host.show(LanguageList()))

    host.add_to_menu(game.scope, view)


@dataclass
class LanguageList(Widget):
    """A list of the game's languages, each under its own name. A choice shows at once."""

    def view(self) -> Element:
        game = self.world.game
        codes = [ORIGINAL, *sorted(languages_in(game) - {ORIGINAL})]
        current = next((each for each in preferences(language_of(game)) if each in codes), ORIGINAL)
        buttons = [
            Button(
                _name_of(code),
                partial(choose_language, game.engine, code),
                "wide selected" if code == current else "wide",
            )
            for code in codes
        ]
        columns = (
            Column(*buttons[at : at + _IN_A_COLUMN], style="tight")
            for at in range(0, len(buttons), _IN_A_COLUMN)
        )
        return Column(
            Text(self.tr("Language"), "title accent"),
            Row(*columns, style="top"),
            Button(self.tr("OK"), lambda: self.player.hud.remove(self), "primary"),
            style="panel wide",
        )


@cache
def _name_of(code: str) -> str:
    """With its code, since the font may lack its letters."""
    from babel import Locale, UnknownLocaleError

    try:
        return f"{Locale.parse(code).display_name} ({code})"
    except (UnknownLocaleError, ValueError):
        return code
