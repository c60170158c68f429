"""The choice of a language, for any `Host`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

from gamefeatures import Button, Column, Element, Game, Grid, Scroll, Text, Widget
from gamefeatures_translation.choice import (
    ORIGINAL,
    choose_language,
    language_of,
    preferences,
    resume_language,
)
from gamefeatures_translation.lookup import languages_in, translate_title

if TYPE_CHECKING:
    from gamefeatures.commands import Host


def offer_languages(game: Game, host: Host) -> None:
    def view() -> Element:
        return Button(game.tr("Language"), partial(host.show, "language"), "wide")

    if host.at_title:
        translate_title(game, host)
    # A URL is this run's own wish. A project's setting is only the game's default.
    if "translation.language" not in game.url.options:
        resume_language(game.engine, host.recall("language", ""))
    host.add_screen(game.scope, "language", partial(LanguageList, host))
    host.add_part(game.scope, "options/language", view, 25)


@dataclass
class LanguageList(Widget):
    """A list of the game's languages, each under its own name. A choice shows at once."""

    host: Host

    def view(self) -> Element:
        game = self.world.game
        codes = [ORIGINAL, *sorted(languages_in(game) - {ORIGINAL})]
        current = next((each for each in preferences(language_of(game)) if each in codes), ORIGINAL)
        buttons = (
            Button(_name_of(e), partial(self._choose, e), "wide" + " selected" * (e == current))
            for e in codes
        )
        return Column(
            Text(self.tr("Language"), "title accent"),
            Scroll(Grid(*buttons, columns=1 + len(codes) // 12)),
            Button(self.tr("Back"), self.on_back, "primary"),
            style="panel solid wide",
        )

    def _choose(self, code: str) -> None:
        choose_language(self.world.game.engine, code)
        self.host.remember("language", code)


@cache
def _name_of(code: str) -> str:
    """With its code, since the font may lack its letters."""
    from babel import Locale, UnknownLocaleError

    try:
        return f"{Locale.parse(code).display_name} ({code})"
    except (UnknownLocaleError, ValueError):
        return code
