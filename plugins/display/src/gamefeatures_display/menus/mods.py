"""The screen on which a player switches a game's mods on and off."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from gamefeatures import Column, Element, Feature, Row, Scope, Text, translatable
from gamefeatures_display.games import owner_of
from gamefeatures_display.menus.chooser import Chooser
from gamefeatures_display.menus.page import tick_box, wrapped


@dataclass
class ModsPage(Chooser):
    """The installed features that fit the game. A choice lasts."""

    name = "mods"
    heading = translatable("Mods")

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {"list": self._list, "clashes": self.clashes}

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        games, found = self.front.games, self.explanation
        held = games.needs(owner_of(found.map), owner_of(found.experience)) if found else ()
        mods = (each for each in games.mods(self.front.choices.game) if each.name not in held)
        self._mods = sorted(mods, key=lambda each: self.tr(each.title).casefold())

    def _list(self) -> Element:
        rows = [self._row(each) for each in self._mods]
        return Column(*rows, style="left") if rows else self.tr("No mod of this game is installed.")

    def _row(self, mod: Feature) -> Element:
        box = tick_box(self.tr(mod.title), mod.name in self._on(), partial(self._switch, mod.name))
        return Row(box, Text(wrapped(self.tr(mod.description)), "dim"))

    def _on(self) -> list[str]:
        found = self.explanation
        return [each.name for each in found.features] if found else [*self.selection.enable]

    def _switch(self, name: str, on: bool) -> None:
        """A mod comes with what it requires, and goes with what requires it."""
        needs = self.front.games.needs
        if on:
            names = [name, *needs(name).intersection(self.selection.disable)]
        else:
            names = [each for each in self._on() if name in needs(each)]
        changes = dict.fromkeys(names, on)
        selection = replace(self.selection, switches={**self.selection.switches, **changes})
        # If two mods are broken, the game starts only once both are off.
        if self.choose(selection) or (self.explanation is None and not on):
            self.selection = selection
            self.front.choices.switch(changes)
            if self.front.at_title:
                self.front.plan()
