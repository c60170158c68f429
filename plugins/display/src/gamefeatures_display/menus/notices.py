"""Small boxes that tell the player something."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gamefeatures import (
    Button,
    Column,
    Element,
    Needed,
    Row,
    Scope,
    Scroll,
    Text,
    Widget,
    translatable,
)
from gamefeatures_display.menus.mod_rows import title_of, why_skipped
from gamefeatures_display.menus.page import clipped

if TYPE_CHECKING:
    from gamefeatures_display.front import Front


@dataclass
class Notice(Widget):
    """A message that covers the game until it is dismissed."""

    slot = "HUD.Layer.Modal"

    text: str
    title: str = translatable("Back at the menu")

    def view(self) -> Element:
        close = Button(self.tr("OK"), lambda: self.player.hud.remove(self), "primary")
        return Column(
            Text(self.tr(self.title), "title accent"),
            self.tr(self.text),
            close,
            style="panel solid wide",
        )


@dataclass
class Lacking(Widget):
    """What a server has and this machine lacks, with the ways out that features offer."""

    needs: Sequence[Needed]
    ways: Sequence[Element]

    def view(self) -> Element:
        names = ", ".join(f"{each.name} {each.version}".removesuffix(" 0") for each in self.needs)
        return Column(
            Text(self.tr("This server has mods that you lack"), "title accent"),
            clipped(names, 6),
            Row(Button(self.tr("Cancel"), self.on_back), *self.ways),
            style="panel solid wide",
        )


@dataclass
class SkippedMods(Widget):
    """The mods that a game has started without, and why."""

    front: Front
    reasons: Mapping[str, str]

    def begin_play(self, scope: Scope) -> None:
        game = self.world.game
        reasons = {name: why_skipped(game, name, why) for name, why in self.reasons.items()}
        self._lines = [
            Column(title_of(game, name), Text(clipped(why, 4), "warning"), style="tight")
            for name, why in reasons.items()
        ]

    def view(self) -> Element:
        n = len(self.reasons)
        title = self.tr("A mod was skipped", "{n} mods were skipped", n=n)
        is_alone = len(self.front.open_screens()) == 1
        mods = (
            ""
            if self.world.game.following or not is_alone
            else Button(self.tr("Mods"), self._show_mods)
        )
        return Column(
            Text(title, "title accent"),
            Scroll(Column(*self._lines, style="left")),
            Row(mods, Button(self.tr("Play on"), self.on_back, "primary")),
            style="panel solid wide",
        )

    def _show_mods(self) -> None:
        self.on_back()
        self.front.show("mods")
