"""The screens from which all others are reached: the list of games, the title and the pause."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures import (
    Button,
    Column,
    DataError,
    Element,
    Face,
    Image,
    Row,
    Scope,
    Scroll,
    Text,
    Widget,
    read_bytes,
    translatable,
)
from gamefeatures_display.games import Playable
from gamefeatures_display.menus.events import Quit, ToMenu
from gamefeatures_display.menus.keys import KeysPage
from gamefeatures_display.menus.mods import ModsPage
from gamefeatures_display.menus.multiplayer import MultiplayerPage
from gamefeatures_display.menus.new_game import NewGamePage
from gamefeatures_display.menus.options import OptionsPage
from gamefeatures_display.menus.page import wrapped
from gamefeatures_display.menus.workbench import Workbench

if TYPE_CHECKING:
    from gamefeatures_display.front import Front


def add_menus(front: Front) -> None:
    """Add the window's own screens for the game that has just begun, as any feature would."""
    game, scope, tr = front.game, front.game.scope, front.game.tr
    for page in (NewGamePage, MultiplayerPage, ModsPage, OptionsPage, KeysPage, Workbench):
        front.add_screen(scope, page.name, partial(page, front))
    for name, cls in (("games", GameList), ("title", Title), ("pause", Pause)):
        front.add_screen(scope, name, partial(cls, front))

    def entry(name: str, order: int, label: str, act: Quit | ToMenu | None = None) -> None:
        ask = partial(setattr, front, "next", act)
        click = ask if act else partial(front.show, name.partition("/")[2])
        front.add_part(scope, name, lambda: Button(tr(label), click), order)

    front.add_part(scope, "title/logo", partial(_logo, front), 0)
    front.add_part(scope, "pause/heading", partial(_pause_heading, front), 0)
    front.add_part(scope, "pause/resume", lambda: Button(tr("Resume"), partial(_resume, front)), 10)
    front.add_part(scope, "pause/reopen", partial(_reopen_button, front), 15)
    entry("title/new_game", 20, translatable("New game"))
    if "net" in front.engine.features:
        entry("title/multiplayer", 40, translatable("Multiplayer"))
    for menu in ("title", "pause"):
        entry(f"{menu}/options", 60, translatable("Options"))
        if not game.following:
            entry(f"{menu}/mods", 50, translatable("Mods"))
    for menu in ("games", "title", "pause") if front.for_authors and not game.following else ():
        entry(f"{menu}/workbench", 80, translatable("Workbench"))
    if front.has_other_games:
        entry("title/games", 90, translatable("Other games"), ToMenu(front.games.none))
    for menu in ("games", "title"):
        entry(f"{menu}/quit", 100, translatable("Quit"), Quit())
    entry("games/options", 60, translatable("Options"))
    entry("pause/leave", 100, translatable("Leave"), ToMenu())


@dataclass
class Title(Widget):
    """A game's first screen."""

    front: Front

    def view(self) -> Element:
        return _menu(self.front.parts("title").values())

    def on_back(self) -> None:
        self.front.next = ToMenu(self.front.games.none)


@dataclass
class Pause(Widget):
    """The menu over a running game."""

    front: Front

    def view(self) -> Element:
        return _menu(self.front.parts("pause").values())


@dataclass
class GameList(Widget):
    """The installed games, for a player who has no project with one of its own."""

    front: Front

    def begin_play(self, scope: Scope) -> None:
        self._icons = {each.name: icon_of(each.face, 72) for each in self.front.games.all}

    def view(self) -> Element:
        cards = [self._card(each) for each in self.front.games.all]
        return Column(
            Text(self.tr("Choose a game" if cards else "No game is installed"), "huge"),
            Scroll(Column(*cards, style="even")),
            Row(*self.front.parts("games").values()),
            style="wide",
        )

    def _card(self, game: Playable) -> Element:
        title, about = self.tr(game.face.title), wrapped(self.tr(game.face.description))
        words = Column(Text(title, "title"), Text(about, "dim"), style="tight left")
        choose = partial(setattr, self.front, "next", ToMenu(game))
        return Button(title, choose, "wide", Row(self._icons[game.name], words, style="wide"))


def icon_of(face: Face, side: int) -> Element:
    with contextlib.suppress(DataError):  # The window names it.
        source = read_bytes(face.icon) if isinstance(face.icon, Path) else face.icon
        return Image(source, size=(side, side)) if source else ""
    return ""


def _logo(front: Front) -> Element:
    face, tr = front.choices.game.face, front.game.tr
    name = Row(front.icon, Text(tr(face.title), "huge"), style="wide")
    return Column(name, Row(tr(face.description), style="panel tight"))


def _pause_heading(front: Front) -> Element:
    return Text(front.game.tr("The game goes on" if front.game.online else "Paused"), "huge")


def _resume(front: Front) -> None:
    for screen in front.open_screens():
        screen.player.hud.remove(screen)


def _reopen_button(front: Front) -> Element:
    if (player := front.game.local_player) is None or not player.hud.can_reopen:
        return ""

    def reopen() -> None:
        _resume(front)
        player.hud.reopen()

    return Button(front.game.tr("Reopen menu"), reopen)


def _menu(parts: Iterable[Element]) -> Element:
    """Stack the parts. Buttons look alike whoever brought them, and the first is the main one."""
    above: list[Element] = []
    below: list[Element] = []
    for part in parts:
        if isinstance(part, Button):
            below.append(replace(part, style=f"{part.style} large {'' if below else 'primary'}"))
        else:
            (below or above).append(part)
    return Column(*above, Scroll(Column(*below, style="even")), style="wide")
