"""The two screens that list saves: one to load from, and one to save to."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures import Button, Column, DataError, Element, Game, Row, Scope, Text, Widget
from gamefeatures_saves.menus.cards import card, map_of, time_of, title_of
from gamefeatures_saves.menus.dialog import Dialog
from gamefeatures_saves.slots import Slot, Slots, stem_of

if TYPE_CHECKING:
    from gamefeatures.commands import Host

_ACROSS, _DOWN = 4, 2
_LONGEST_NAME = 40
_FAR = 10**9
_ROWS_BY_KEY = {
    "wheel_up": -1,
    "page_up": -_DOWN,
    "pad_left_shoulder": -_DOWN,
    "home": -_FAR,
    "wheel_down": 1,
    "page_down": _DOWN,
    "pad_right_shoulder": _DOWN,
    "end": _FAR,
}


@dataclass
class _List(Widget):
    """A grid of saves that scrolls, under a line that can be typed into."""

    host: Host
    slots: Slots

    def choose(self, slot: Slot) -> None:
        raise NotImplementedError

    def enter(self) -> None:
        raise NotImplementedError

    def listed(self) -> list[Slot]:
        raise NotImplementedError

    def begin_play(self, scope: Scope) -> None:
        self.typed, self._top = "", 0
        self.all = self.slots.all()
        self._cards: dict[Path, Element] = {}
        """Those in view, so that their pictures are not read in every frame."""
        for key, rows in _ROWS_BY_KEY.items():
            self.host.on_key(scope, key, partial(self._scroll, rows))

    def type(self, text: str) -> None:
        if text == "\n":
            self.enter()
        elif text != "\t":
            self.typed = self.typed[:-1] if text == "\b" else (self.typed + text)[:_LONGEST_NAME]
            self._top = 0

    def close(self) -> None:
        self.player.hud.remove(self)

    def page(self, title: str, line: Element, if_empty: str) -> Element:
        listed = self.listed()
        self._top = max(0, min(self._top, -(-len(listed) // _ACROSS) - _DOWN))
        shown = listed[(first := self._top * _ACROSS) :][: _ACROSS * _DOWN]
        self._cards = {each.path: self._cards.get(each.path) or self._card(each) for each in shown}
        cards = [*self._cards.values()]
        rows = [Row(*cards[at : at + _ACROSS]) for at in range(0, len(cards), _ACROSS)]
        count: Element = ""
        pager: Element = ""
        if len(shown) < len(listed):
            count = Text(
                self.tr(
                    "{first} to {last} of {all}",
                    first=first + 1,
                    last=first + len(shown),
                    all=len(listed),
                ),
                "dim",
            )
            pager = Row(
                Button(self.tr("Newer"), partial(self._scroll, -_DOWN)),
                Button(self.tr("Older"), partial(self._scroll, _DOWN)),
            )
        return Column(
            Row(Text(title, "title accent"), line, count, style="panel wide"),
            Column(*rows, style="left") if rows else Row(Text(if_empty, "dim"), style="panel"),
            Row(Button(self.tr("Back"), self.close), pager, style="wide"),
        )

    def _card(self, slot: Slot) -> Element:
        text = self.tr("Saved at {time}. It cannot be brought back.", time=time_of(slot))
        title = self.tr('Delete "{title}"?', title=title_of(self.world.game, slot.path, slot.title))
        ask = Dialog(title, text, self.tr("Delete"), partial(self._delete, slot))
        return card(self.world.game, slot, partial(self.choose, slot), partial(self.host.show, ask))

    def _scroll(self, rows: int) -> None:
        if self.player.hud.focus is self:
            self._top += rows

    def _delete(self, slot: Slot) -> None:
        try:
            self.slots.delete(slot)
        except DataError as error:
            self.host.show(Dialog(self.tr("Not deleted"), str(error)))
        else:
            self.all.remove(slot)


@dataclass
class LoadList(_List):
    """Every save. Typing narrows them by title, map or time, and Enter loads the first."""

    load: Callable[[Path], object]

    def listed(self) -> list[Slot]:
        sought = self.typed.casefold().strip()
        return [each for each in self.all if not sought or sought in _words(self.world.game, each)]

    def choose(self, slot: Slot) -> None:
        self.load(slot.path)

    def enter(self) -> None:
        if self.typed and (found := self.listed()):
            self.choose(found[0])

    def view(self) -> Element:
        line = Text(f"{self.typed}_") if self.typed else Text(self.tr("Type to search"), "dim")
        ends = self.tr("Loading leaves this network game") if self.world.game.online else ""
        empty = self.tr(
            "No save fits that." if self.all else "There are no saves in {folder}.",
            folder=self.slots.folder,
        )
        return self.page(self.tr("Load"), Row(line, Text(ends, "warning"), style="wide"), empty)


@dataclass
class SaveList(_List):
    """A name for a new save, and the named saves, any of which it may replace."""

    save: Callable[[Callable[[], Path], str], object]

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        names = (self.tr("Save {number}", number=number) for number in itertools.count(1))
        self._suggested = next(each for each in names if self._called(each) is None)

    def listed(self) -> list[Slot]:
        return [each for each in self.all if each.is_named and each.summary]

    def choose(self, slot: Slot) -> None:
        text = self.tr("The game that was saved there at {time} will be lost.", time=time_of(slot))
        write = partial(self._write, lambda: slot.path, slot.title)
        title = self.tr('Overwrite "{title}"?', title=slot.title)
        self.host.show(Dialog(title, text, self.tr("Overwrite"), write))

    def enter(self) -> None:
        name = " ".join(self.typed.split()) or self._suggested
        if taken := self._called(name):
            self.choose(replace(taken, title=name))
        else:
            self._write(partial(self.slots.named, name), name)

    def view(self) -> Element:
        name = Text(f"{self.typed}_") if self.typed else Text(f"{self._suggested}_", "dim")
        line = Row(
            self.tr("Type a name:"),
            name,
            Button(self.tr("Save"), self.enter, "primary"),
            style="wide",
        )
        return self.page(self.tr("Save"), line, self.tr("The saves that you name are listed here."))

    def _called(self, name: str) -> Slot | None:
        stem = stem_of(name)
        return next((each for each in self.all if each.path.stem == stem), None)

    def _write(self, target: Callable[[], Path], name: str) -> None:
        self.close()
        self.save(target, name)


def _words(game: Game, slot: Slot) -> str:
    title = title_of(game, slot.path, slot.title)
    return f"{title}\n{map_of(game, slot)}\n{time_of(slot)}".casefold()
