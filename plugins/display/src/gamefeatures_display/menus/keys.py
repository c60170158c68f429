"""The screen on which a player chooses keys by pressing them."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gamefeatures import (
    Button,
    Column,
    Controller,
    Element,
    GameFeaturesError,
    Row,
    Scope,
    Text,
    Widget,
    translatable,
)
from gamefeatures_display.games import as_words
from gamefeatures_display.menus.page import Page, wrapped
from gamefeatures_input import KeyboardLayout, Keys, Rebindable, key_title

_TAKEN = ("f3", "f5", "f9", "f11", "pad_left_stick", "pad_right_stick")
"""The window's own keys, and those that are not pressed."""
_DIRECTIONS = {
    "up": translatable("{action} up"),
    "down": translatable("{action} down"),
    "left": translatable("{action} left"),
    "right": translatable("{action} right"),
}


@dataclass
class KeysPage(Page):
    """Each of the game's actions, with two places for keys or mouse buttons and one for a pad."""

    name = "keys"
    heading = translatable("Keys")

    def own_parts(self) -> dict[str, Callable[[], Element]]:
        return {"list": self._list}

    def buttons(self) -> list[Element]:
        return [Button(self.tr("Reset"), partial(self._rebind, {}))] if self._own else []

    def begin_play(self, scope: Scope) -> None:
        super().begin_play(scope)
        features = [self.front.engine.features[name] for name in self.front.features]
        self._about = {tag.casefold(): text for e in features for tag, text in e.tags.items()}
        self._own = {name: (*keys,) for name, keys in self.front.choices.keys.keys.items()}
        self._actions: list[Rebindable] = []
        try:
            self._actions = self._of_a_new_game() if self.front.at_title else _of(self.player)
        except GameFeaturesError as error:
            self.problem = str(error)

    def _of_a_new_game(self) -> list[Rebindable]:
        """Actions add keys as a game starts, so one is opened, and closed before its first tick."""
        new = self.front.choices.new_game()
        game = self.front.engine.open(
            new.url, experience=new.experience, enable=new.enable, disable=new.disable
        )
        with contextlib.closing(game):
            return _of(game.add_player("Player"))

    def _list(self) -> Element:
        rows = [self._row(each) for each in self._actions]
        return Column(*rows, style="tight right") if rows else self.tr("This game has no keys.")

    def _row(self, action: Rebindable) -> Element:
        keys = self._keys(action)
        desk, pad = ([key for key in keys if _on_pad(key) == wanted] for wanted in (False, True))
        places = [(key, False) for key in (*desk, "", "")[: max(2, len(desk))]]
        places += [(key, True) for key in pad or [""]]
        rivals = dict.fromkeys(self._label(e) for key in keys for e in self._rivals(action, key))
        clash = self.tr("Shares a key with: {actions}", actions=", ".join(rivals)) if rivals else ""
        label, clash = wrapped(self._label(action), 36), wrapped(clash, 42)
        words = Column(label, Text(clash, "small warning"), style="tight")
        return Row(words, *itertools.starmap(partial(self._place, action), places))

    def _place(self, action: Rebindable, key: str, on_pad: bool) -> Element:
        ask = KeyPrompt(self._label(action), on_pad, partial(self._put, action, key))
        name = "+".join(self._name(each) for each in (action.chord, key) if each) if key else ""
        colour = "warning" if self._rivals(action, key) else "" if key else "dim"
        label = name or self.tr("Add a button" if on_pad else "Add a key")
        return Button(label, partial(self.front.show, ask), f"wide small {colour}")

    def _keys(self, action: Rebindable) -> tuple[str, ...]:
        return self._own.get(action.id, action.keys)

    def _rivals(self, action: Rebindable, key: str) -> list[Rebindable]:
        """A game may share a key on purpose, between priorities or with another trigger."""
        return [
            each
            for each in self._actions
            if each is not action and key in self._keys(each) and each.chord == action.chord
            if key not in action.keys or key not in each.keys or _alike(action, each)
        ]

    def _put(self, action: Rebindable, old: str, new: str) -> None:
        keys = [new if key == old else key for key in self._keys(action)] + [new]
        chosen = self._own | {action.id: tuple(dict.fromkeys(filter(None, keys)))}
        if chosen[action.id] == action.keys:
            del chosen[action.id]
        self._rebind(chosen)

    def _rebind(self, keys: dict[str, tuple[str, ...]]) -> None:
        self._own = keys
        self.front.rebind(keys)

    def _label(self, action: Rebindable) -> str:
        about = self._about.get(action.tag.casefold(), "").removesuffix(".")
        words = self.tr(about or as_words(action.tag.rpartition(".")[2]))
        return self.tr(_DIRECTIONS[action.direction], action=words) if action.direction else words

    def _name(self, key: str) -> str:
        layout = self.world.get(KeyboardLayout) or KeyboardLayout()
        return self.tr(key_title(layout.labels.get(key, key)), context="key")


@dataclass
class KeyPrompt(Widget):
    """A box that waits for a key. While it is on top, the window gives it every one."""

    action: str
    on_pad: bool
    accept: Callable[[str], object]

    def hear(self, key: str) -> None:
        if key in _TAKEN:
            return
        self.on_back()
        if key == "delete" or (key not in ("escape", "pad_start") and _on_pad(key) == self.on_pad):
            self.accept("" if key == "delete" else key)

    def view(self) -> Element:
        return Column(
            Text(self.action, "title accent"),
            self.tr("Press a gamepad's button" if self.on_pad else "Press a key or a mouse button"),
            Text(self.tr("Escape or Start cancels. Delete leaves the place empty."), "small dim"),
            style="panel solid wide",
        )


def _of(player: Controller) -> list[Rebindable]:
    return keys.rebindables() if (keys := player.get(Keys)) else []


def _on_pad(key: str) -> bool:
    return key.startswith("pad_")


def _alike(one: Rebindable, other: Rebindable) -> bool:
    triggers = {"" if e.direction else e.id.removeprefix(e.tag) for e in (one, other)}
    return one.priority == other.priority and len(triggers) == 1
