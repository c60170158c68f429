"""The screen on which a player sets up a new game."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from functools import cache, partial

from gamefeatures import (
    Button,
    Column,
    Element,
    Grid,
    Listing,
    Offer,
    Scope,
    Slider,
    Text,
    TextField,
    translatable,
)
from gamefeatures_display.games import owner_of, title_of
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.events import start_of
from gamefeatures_display.menus.page import section, tick_box
from gamefeatures_display.menus.selection import Selection, as_option, is_password

_ACROSS = 3


@dataclass
class NewGamePage(Chooser):
    """The maps, modes and settings that a game offers. With none, it starts the game at once."""

    name = "new_game"
    heading = translatable("New game")
    has_main_button = True

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {"maps": self._map_list, "modes": self._mode_list, "settings": self._settings}

    def buttons(self) -> list[Element]:
        reset = Button(self.tr("Reset"), self._reset)
        return [reset if self._edited else "", Button(self.tr("Start"), self._start, "primary")]

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        games, game = self.front.games, self.front.choices.game
        self._maps, self._modes = games.maps(game), games.modes(game)
        self._files = cache(self.engine.data_files)
        self._edited = self.front.choices.settings()
        """The settings as the player has given them. They are checked at the start."""
        if not self.front.parts(self.name):
            self._start()

    def _start(self) -> None:
        chosen = self.selection
        options = {**chosen.options, **self._edited, **self.front.hosting}
        selection = replace(chosen, options=options)
        if self.choose(selection):
            self.front.choices.remember(chosen, self._edited)
            self.front.next = start_of(selection)
        self.selection = chosen

    def _reset(self) -> None:
        self._edited, self.problem = {}, ""

    def _map_list(self) -> Element:
        now = self.explanation.map if self.explanation else ""
        return section(self.tr("Map"), self._choice(self._maps, now, self._pick_map))

    def _mode_list(self) -> Element:
        now = self.explanation.experience if self.explanation else ""
        return self._described(self.tr("Mode"), self._modes, now, self._pick_mode)

    def _described(
        self, heading: str, listings: list[Listing], now: str, pick: Callable[[str], None]
    ) -> Element:
        about = (Text(self.tr(each.description)) for each in listings if each.id == now)
        choice = self._choice(listings, now, pick)
        return section(heading, choice, *about) if choice else ""

    def _choice(self, listings: list[Listing], now: str, pick: Callable[[str], None]) -> Element:
        buttons = [
            Button(self.tr(title_of(e)), partial(pick, e.id), "wide" + " selected" * (e.id == now))
            for e in listings
        ]
        return Grid(*buttons, columns=_ACROSS) if buttons[1:] else ""

    def _pick_map(self, name: str) -> None:
        choices, mode = self.front.choices, self.selection.experience
        own = [choices.explanation(Selection(each)) for each in (name, self.selection.map)]
        # A map that is made for another mode brings that one.
        mode = mode if len({each and each.experience for each in own}) == 1 else None
        self.choose(choices.new_game(name, mode or ""))

    def _pick_mode(self, name: str) -> None:
        self.choose(self.front.choices.new_game(self.selection.map, name))

    def _settings(self) -> Element:
        settings = self.explanation.settings if self.explanation else {}
        lists, cells = list[Element](), list[Element]()
        for name, values in settings.items():
            for key, offer in self.engine.features[name].offers.items():
                option, usual = f"{name}.{key}".casefold(), values.get(key, offer.default)
                if offer.names and isinstance(usual, str):
                    lists.append(self._file_list(option, offer, usual, settings))
                else:
                    cells.append(self._setting(option, offer, usual))
        grid = section(self.tr("Settings"), Grid(*cells, columns=_ACROSS) if cells else "")
        return Column(*lists, grid, style="wide left") if grid or any(lists) else ""

    def _file_list(self, option: str, offer: Offer, usual: str, on: Container[str]) -> Element:
        """A button for each file that the setting may name, of the features that are `on`."""
        files = [e for e in self._files(offer.names) if owner_of(e.id) in on and not e.problem]
        if self._edited.get(option) not in {each.id for each in files}:
            self._edited.pop(option, None)  # Its mod has gone since it was chosen.
        pick = partial(self._edited.__setitem__, option)
        return self._described(self.tr(offer.label), files, self._edited.get(option, usual), pick)

    def _setting(self, option: str, offer: Offer, usual: object) -> Element:
        def set_to(value: object) -> None:
            self._edited[option] = as_option(value)

        label, text = self.tr(offer.label), self._edited.get(option, as_option(usual))
        if isinstance(usual, bool):
            return tick_box(label, text == "true", set_to)
        if isinstance(usual, int | float) and math.isfinite(usual):
            with contextlib.suppress(ValueError):  # The file of choices may hold any text.
                return Slider(label, float(text), set_to, *_range_of(offer, usual))
        return TextField(label, text, set_to, secret=is_password(option))


def _range_of(offer: Offer, usual: float) -> tuple[float, float, float]:
    """Return a slider's ends and step. An end without a limit is at four times the usual value."""
    far = 4 * abs(usual) or 10
    least = offer.min if math.isfinite(offer.min) else -far * (usual < 0)
    most = offer.max if math.isfinite(offer.max) else max(least, 0) + far
    step = 10.0 ** math.floor(math.log10((most - least) / 20.001 or 1) + 0.7)
    if isinstance(offer.default, int):
        return math.ceil(least), math.floor(most), 1 if most - least <= 200 else step
    return least, most, step
