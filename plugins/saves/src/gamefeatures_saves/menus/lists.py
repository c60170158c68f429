"""The two screens that list saves: one to load from, and one to save to."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures import (
    Button,
    Column,
    DataError,
    Element,
    Grid,
    Row,
    Scope,
    Scroll,
    Text,
    TextField,
    Widget,
)
from gamefeatures_saves.menus.cards import card, map_of, time_of, title_of
from gamefeatures_saves.menus.dialog import Dialog
from gamefeatures_saves.slots import Slot, Slots, stem_of

if TYPE_CHECKING:
    from gamefeatures.commands import Host

_LONGEST_NAME = 40
_AT_ONCE = 24
"""Each save that is shown is read for its picture."""


@dataclass
class _List(Widget):
    """A grid of saves that scrolls, under a line that can be typed into."""

    host: Host
    slots: Slots

    def choose(self, slot: Slot) -> None:
        raise NotImplementedError

    def listed(self) -> list[Slot]:
        raise NotImplementedError

    def begin_play(self, scope: Scope) -> None:
        self.typed, self._most = "", _AT_ONCE
        self.all = self.slots.all()
        self._cards: dict[Path, Element] = {}

    def type(self, text: str) -> None:
        self.typed, self._most = text[:_LONGEST_NAME], _AT_ONCE

    def page(self, name: str, title: str, line: Element, if_empty: str) -> Element:
        listed = self.listed()
        shown = listed[: self._most]
        self._cards = {each.path: self._cards.get(each.path) or self._card(each) for each in shown}
        more = partial(setattr, self, "_most", self._most + _AT_ONCE)
        older = Button(self.tr("Older"), more) if len(shown) < len(listed) else ""
        cards = Scroll(Column(Grid(*self._cards.values()), older))
        return Column(
            Text(title, "title accent"),
            line,
            cards if shown else Text(if_empty, "dim"),
            *self.host.parts(name).values(),
            Button(self.tr("Back"), self.on_back),
            style="panel solid wide",
        )

    def _card(self, slot: Slot) -> Element:
        text = self.tr("Saved at {time}. It cannot be brought back.", time=time_of(slot))
        title = self.tr('Delete "{title}"?', title=title_of(self.world.game, slot.path, slot.title))
        ask = Dialog(title, text, self.tr("Delete"), partial(self._delete, slot))
        choose, delete = partial(self.choose, slot), partial(self.host.show, ask)
        return card(self.world.game, slot, choose, delete)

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
        return [each for each in self.all if not sought or sought in self._words(each)]

    def _words(self, slot: Slot) -> str:
        title = title_of(self.world.game, slot.path, slot.title)
        return f"{title}\n{map_of(self.world.game, slot)}\n{time_of(slot)}".casefold()

    def choose(self, slot: Slot) -> None:
        self.load(slot.path)

    def enter(self) -> None:
        if self.typed and (found := self.listed()):
            self.choose(found[0])

    def view(self) -> Element:
        search = TextField(self.tr("Search"), self.typed, self.type, self.enter) if self.all else ""
        ends = self.tr("Loading leaves this network game") if self.world.game.online else ""
        empty = self.tr("No save fits that." if self.all else "There are no saves yet.")
        return self.page("load", self.tr("Load"), Row(search, Text(ends, "warning")), empty)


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
        name = TextField(self.tr("Name"), self.typed, self.type, self.enter)
        label = self.tr('Save as "{title}"', title=self.typed.strip() or self._suggested)
        line = Column(name, Button(label, self.enter, "primary"))
        empty = self.tr("The saves that you name are listed here.")
        return self.page("save", self.tr("Save"), line, empty)

    def _called(self, name: str) -> Slot | None:
        stem = stem_of(name)
        return next((each for each in self.all if each.path.stem == stem), None)

    def _write(self, target: Callable[[], Path], name: str) -> None:
        self.on_back()
        self.save(target, name)
