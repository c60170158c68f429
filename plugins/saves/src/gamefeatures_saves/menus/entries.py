"""What saved games add to a host: entries in its menus, F5 and F9, and autosaves."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gamefeatures import (
    Button,
    Element,
    Game,
    GameFeaturesError,
    MissingFeaturesError,
    Widget,
    translatable,
)
from gamefeatures_saves.autosave import Autosaver
from gamefeatures_saves.file import read_summary
from gamefeatures_saves.menus.cards import title_of
from gamefeatures_saves.menus.dialog import Dialog
from gamefeatures_saves.menus.lists import LoadList, SaveList
from gamefeatures_saves.menus.loading import load_beside
from gamefeatures_saves.saving import mods_left_off
from gamefeatures_saves.slots import QUICK, Slots

if TYPE_CHECKING:
    from gamefeatures.commands import Host

_BRIEF_SECONDS = 60
"""The autosaves of shorter visits take turns among themselves, and push out no others."""
_TOLD = "saves.told"
"""The key under which a window's options hold the mods that a save was said to lack."""


class SaveMenus:
    """Saving and loading for one game that a host shows, until that game closes."""

    def __init__(self, game: Game, host: Host) -> None:
        self._game, self._host, self._first_tick = game, host, game.ticks
        self._folder = host.game_name
        self._saved: object = None
        """The moment of the last save that the player made."""
        self._loaded: Path | None = None
        """The save that was last chosen, which no autosave should replace."""
        self._latest = self._slots().latest() if host.at_title else None
        self._listed = False
        """Whether saves may have been deleted since `_latest` was found."""
        self._can_save = not (host.at_title or game.following)
        self._autosaves = self._can_save and host.command.seconds is None
        self._saver = Autosaver(
            game,
            partial(self._next_autosave, "auto") if self._autosaves else None,
            picture=host.thumbnail,
            report=partial(self._report, translatable("Autosaved"), None),
        )
        host.add_screen(game.scope, "load", partial(self._list, LoadList, self._load))
        host.add_part(game.scope, "title/continue", self._continue, 10)
        for menu in ("title", "pause"):
            host.add_part(game.scope, f"{menu}/load", self._load_button, 30)
        if self._can_save:
            host.add_screen(game.scope, "save", partial(self._list, SaveList, self._save))
            host.add_part(game.scope, "pause/save", self._save_button, 20)
        host.on_key(game.scope, "f5", self._quick_save)
        host.on_key(game.scope, "f9", self._quick_load)

    def leave(self) -> None:
        """Autosave, unless the game is over or is just as the player saved it."""
        game = self._game
        self._saver.wait()
        is_wanted = self._autosaves and game.world.settings["saves"]["autosave_seconds"]
        if is_wanted and not game.ended and self._saved != self._moment():
            is_brief = game.ticks - self._first_tick < _BRIEF_SECONDS * game.engine.tick_rate
            target = partial(self._next_autosave, "brief" if is_brief else "auto")
            self._saver.start(target, report=partial(self._report, "", None))
            self._saver.wait()

    def _slots(self) -> Slots:
        return Slots.of(self._game, self._folder)

    def _continue(self) -> Element:
        if self._listed:
            self._latest, self._listed = self._slots().latest(), False
        if self._latest is None:
            return ""
        return Button(self._game.tr("Continue"), partial(self._load, self._latest.path))

    def _load_button(self) -> Element:
        return Button(self._game.tr("Load"), partial(self._host.show, "load"))

    def _save_button(self) -> Element:
        return Button(self._game.tr("Save"), partial(self._host.show, "save"))

    def _list(self, screen: type[SaveList | LoadList], act: Callable[..., object]) -> Widget:
        self._saver.wait()
        self._listed = True
        return screen(self._host, self._slots(), act)

    def _quick_save(self) -> None:
        if self._can_save:
            self._save(self._slots().quick, translatable("Quick save"), is_ours=True)
        elif not self._host.at_title:
            self._warn(self._game.tr("A replay or another machine's game cannot be saved."))

    def _quick_load(self) -> None:
        self._saver.wait()
        path = self._slots().folder / QUICK
        if self._game.online:  # One slip of a finger should not end everybody's game.
            self._warn(self._game.tr("In a network game, load from the menu."))
        elif not os.path.lexists(path):
            self._warn(self._game.tr("There is no quick save yet. F5 makes one."))
        else:
            self._load(path)

    def _save(self, target: Callable[[], Path], title: str, is_ours: bool = False) -> None:
        news = self._game.tr('Saved "{title}"', title=self._game.tr(title) if is_ours else title)
        self._saver.start(target, title, partial(self._report, news, self._moment()))

    def _warn(self, text: str) -> None:
        self._host.tell(text, good=False)

    def _load(self, path: Path, without: Sequence[str] = ()) -> None:
        host, self._loaded = self._host, path
        try:
            title = title_of(self._game, path, read_summary(path).label.title or path.stem)
            news = self._game.tr('Loaded "{title}"', title=title)
            game = load_beside(self._game, host, path, without)
            host.switch_to(game)
            off = mods_left_off(game, path, [*host.command.disable, *without])
        except MissingFeaturesError as error:
            self._refuse(self._offer(path, without, error))
        except Exception as error:  # Whatever it was, the game that runs must go on.
            cause = str(error) if isinstance(error, GameFeaturesError) else repr(error)
            self._refuse(Dialog(self._game.tr("Not loaded"), cause))
        else:
            advice = self._advice(off)
            host.tell(f"{news}. {advice}" if advice else news, good=not advice)

    def _advice(self, off: Sequence[str]) -> str:
        """Say how to get the mods that a save lacks, but not again at each quick load."""
        told, tr = self._host.command.options.setdefault(_TOLD, set()), self._game.tr
        if told.issuperset(off):
            return ""
        told.update(off)
        return tr(
            "It was saved without {names}, so that mod is off. "
            "To switch it on, choose Mods in the pause menu.",
            "It was saved without {names}, so those mods are off. "
            "To switch them on, choose Mods in the pause menu.",
            names=", ".join(tr(self._game.engine.features[name].title) for name in off),
            n=len(off),
        )

    def _offer(self, path: Path, without: Sequence[str], error: MissingFeaturesError) -> Dialog:
        names = ", ".join(e.name + f" {e.version}" * (e.version != "0") for e in error.features)
        tr, n = self._game.tr, len(error.features)
        advice = tr(
            "You can play without it. Its state is kept in later saves, "
            "and comes back when you bring it back.",
            "You can play without them. Their state is kept in later saves, "
            "and comes back when you bring them back.",
            n=n,
        )
        ways = self._host.parts("missing", error.features, partial(self._load, path, without))
        return Dialog(
            tr("This save needs what is not installed"),
            tr("Missing: {names}", names=names) + f"\n\n{advice}",
            tr("Load without it", "Load without them", n=n),
            partial(self._load, path, [*without, *(each.name for each in error.features)]),
            [*ways.values()],
        )

    def _refuse(self, dialog: Dialog) -> None:
        if self._game.local_player:
            self._host.show(dialog)
        else:
            self._host.tell(dialog.text, good=False)

    def _next_autosave(self, stem: str) -> Path:
        count = self._game.world.settings["saves"]["autosaves"]
        return self._slots().next_autosave(count, stem, keep=self._loaded)

    def _moment(self) -> object:
        """A paused game changes only by its features and settings."""
        return self._game.ticks, self._game.setup

    def _report(
        self, news: str, moment: object, path: Path | None, error: GameFeaturesError | None
    ) -> None:
        if error:
            self._warn(self._game.tr("The game was not saved: {error}", error=error))
        elif news:
            self._saved = moment
            self._host.tell(self._game.tr(news))
