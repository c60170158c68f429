"""The player's own options, which are no part of any game."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gamefeatures import Button, Element, Slider, translatable
from gamefeatures_display.menus.page import Page, tick_box


@dataclass
class OptionsPage(Page):
    """Volume, full screen, and the way to the keys."""

    name = "options"
    heading = translatable("Options")

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {"volume": self._volume, "fullscreen": self._fullscreen, "keys": self._keys}

    def _volume(self) -> Element:
        now = round(100 * self.front.screen.volume)
        return Slider(self.tr("Volume"), now, self._set_volume, 0, 100, 5)

    def _set_volume(self, percent: float) -> None:
        if percent / 100 != self.front.screen.volume:
            self.front.screen.volume = percent / 100
            self.front.remember("volume", round(percent))

    def _fullscreen(self) -> Element:
        return tick_box(self.tr("Full screen"), self.front.screen.fullscreen, self._fill)

    def _fill(self, on: bool) -> None:
        self.front.screen.fullscreen = on
        self.front.remember("fullscreen", on)

    def _keys(self) -> Element:
        if self.front.at_title and not self.front.game_name:  # Each game has its own.
            return ""
        return Button(self.tr("Keys"), partial(self.front.show, "keys"), "wide")
