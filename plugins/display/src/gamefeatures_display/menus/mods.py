"""The screen on which a player looks over a game's mods, and switches and orders them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from gamefeatures import (
    Button,
    Column,
    Element,
    Row,
    Scope,
    Scroll,
    Text,
    TextField,
    translatable,
)
from gamefeatures_display.menus.mod_list import ModList
from gamefeatures_display.menus.mod_rows import about, rule, title_of, why_skipped
from gamefeatures_display.menus.page import clipped, tick_box

_ON_A_PAGE = 20
"""Only these are read, built and laid out, so a frame costs the same with hundreds."""
_FEW = 6
_WIDTH = 780


@dataclass
class ModsPage(ModList):
    """The features that fit the game, in the order of loading. One row at a time is open."""

    name = "mods"
    heading = translatable("Mods")

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {"list": self._list, "clashes": self.clashes}

    def begin_play(self, scope: Scope) -> None:
        self._sought, self._open, self._page, self._only_trouble = "", "", 0, False
        self._buttons: list[Element] = []
        super().begin_play(scope)

    def read(self) -> None:
        self._about = cache(partial(about, self.world.game))
        self._title = cache(partial(title_of, self.world.game))
        self._words = cache(self._words_of)
        super().read()

    def look(self) -> None:
        super().look()
        self._setup = self.world.game.setup
        self._closed_row = cache(partial(self._row, is_open=False))
        self._narrow()

    def view(self) -> Element:
        if self.games is not self.front.games:
            self.start_from(self.usual())
            self.read()
        elif self._setup is not self.world.game.setup:
            self.look()
        return super().view()

    def body(self) -> list[Element]:
        parts = self.front.parts(self.name).values()
        self._buttons = [each for each in parts if isinstance(each, Button)]
        rest = (each for each in parts if not isinstance(each, Button))
        return [Column(self._tools(), *rest)]

    def buttons(self) -> list[Element]:
        return self._buttons

    def _tools(self) -> Element:
        if len(self.names) + len(self.others) <= _FEW:
            return ""
        n = len(self.problems.keys() | self.clashing & self.own)
        label = self.tr("Problems and clashes")
        trouble = tick_box(label, self._only_trouble, partial(self._filter, self._sought))
        return Row(
            TextField(self.tr("Search"), self._sought, self._search),
            trouble if n or self._only_trouble else "",
            self._pager(),
            style="bottom",
        )

    def _pager(self) -> Element:
        if (pages := -(-len(self._found) // _ON_A_PAGE)) < 2:
            return ""

        def turn(step: int) -> None:
            self._page = (self._page + step) % pages

        return Row(
            Button(self.tr("Previous page"), partial(turn, -1), face=" < "),
            Text(f"{self._page + 1} / {pages}", "dim"),
            Button(self.tr("Next page"), partial(turn, 1), face=" > "),
        )

    def _search(self, text: str) -> None:
        self._filter(text, self._only_trouble)

    def _filter(self, text: str, only_trouble: bool) -> None:
        self._sought, self._only_trouble, self._page = text, only_trouble, 0
        self._narrow()

    def _narrow(self) -> None:
        sought = self._sought.casefold().split()
        self._found = [
            name
            for name in (*self.rows, *self.others)
            if not self._only_trouble or name in self.problems or name in self.clashing
            if all(word in self._words(name) for word in sought)
        ]
        self._page = min(self._page, max(0, len(self._found) - 1) // _ON_A_PAGE)

    def _words_of(self, name: str) -> str:
        if name not in self.engine.features:
            return name
        feature = self.engine.features[name]
        words = name, self._title(name), self.tr(feature.description), *feature.credits.authors
        return " ".join(words).casefold()

    def _list(self) -> Element:
        if not (self.names or self.others):
            return self.tr("No mod of this game is installed.")
        shown = self._found[self._page * _ON_A_PAGE :][:_ON_A_PAGE]
        rows = [
            self._row(e, is_open=True) if e == self._open else self._closed_row(e) for e in shown
        ]
        empty = "" if rows else Text(self.tr("No mod fits that."), "dim")
        return Scroll(Column(rule(_WIDTH), *rows, empty, style="even left"))

    def _row(self, name: str, is_open: bool) -> Element:
        facts, title = self._about(name), self._title(name)
        box = tick_box(title, name in self.on, partial(self.switch, name))
        code = Text(self.tr("Runs code"), "small accent") if facts.code else ""
        foreign = (
            Text(self.tr("It is for another game."), "small") if self._is_foreign(name) else ""
        )
        lines = 12 if is_open else 1
        words = Column(
            Row(box if name in self.own else title, Text(facts.byline, "small dim"), code, foreign),
            Text(clipped(facts.description, lines), "" if is_open else "dim"),
            Text(clipped(self._trouble(name, is_open), max(2, lines)), "warning"),
            *(self._details(name) if is_open else ()),
            style="left" if is_open else "left tight",
        )
        toggle = Button(
            self.tr("Details of {title}", title=title),
            partial(setattr, self, "_open", "" if is_open else name),
            "selected" * is_open,
            Text(self.tr("Details"), "small"),
        )
        return Row(Row(facts.icon, words, style="top"), toggle, style="top")

    def _is_foreign(self, name: str) -> bool:
        if name in self.own or name in self.problems:
            return False
        if name not in self.on:
            return True
        # Another game's pictures require nothing, so they are on here too, to no effect.
        meant = [each.name for each in self.games.extended_by([name])]
        return bool(meant) and self.front.game_name not in meant

    def _trouble(self, name: str, is_open: bool) -> str:
        if name in self.problems:
            reason = why_skipped(self.world.game, name, self.problems[name])
            return self.tr("Skipped: {reason}", reason=reason)
        clashes = name in self.clashing and not is_open
        return self.tr("It changes what another mod changes.") if clashes else ""

    def _details(self, name: str) -> list[Element]:
        facts = self._about(name)
        code = {
            True: self.tr(
                "It runs as a program does, and can do all that you can on this computer."
            ),
            False: self.tr("It holds only data, and cannot run code."),
            None: self.tr("It was installed with the game, and can run code as the game does."),
        }
        far = len(self.names)
        steps = {
            -far: self.tr("Load first"),
            -1: self.tr("Load earlier"),
            1: self.tr("Load later"),
            far: self.tr("Load last"),
        }
        moves = [
            Button(
                label,
                partial(self._move, name, step),
                "disabled" * (not self.neighbour(name, step)),
            )
            for step, label in steps.items()
            if self.neighbour(name, -1) or self.neighbour(name, 1)
        ]
        return [
            self.clashes(of=name),
            Text(facts.links, "small dim"),
            Text(clipped(code[facts.code], 3, 88), "small dim")
            if name in self.engine.features
            else "",
            Row(*self.front.parts("mod", name).values()),
            Row(*moves),
            Text(self.tr("Where mods clash, the later one wins."), "small dim") if moves else "",
        ]

    def _move(self, name: str, step: int) -> None:
        self.move(name, step)
        if name in self._found:
            self._page = self._found.index(name) // _ON_A_PAGE
