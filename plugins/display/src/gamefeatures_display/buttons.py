"""Works the HUD's buttons with the mouse, the arrow keys or a gamepad, and types into menus."""

from __future__ import annotations

import contextlib
from typing import Protocol, runtime_checkable

import pygame

from gamefeatures import Button, Controller
from gamefeatures_topdown import Vec

_STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_TYPED = {"enter": "\n", "backspace": "\b", "tab": "\t"}


@runtime_checkable
class TakesText(Protocol):
    """A widget that can be typed into."""

    def type(self, text: str) -> None:
        """Take typed text. A line feed is Enter, and a backspace or a tab is that key."""


class Buttons:
    """The buttons on the screen, and which of them is pointed at."""

    def __init__(self) -> None:
        self.shown: list[tuple[pygame.Rect, Button]] = []
        """Those of the last frame, which whoever draws them fills in."""
        self._cursor: Vec | None = None
        """What is pointed at: by the mouse, or by the arrow keys since it last moved."""
        self._pointer: Vec = (0, 0)

    def follow(self, pointer: Vec) -> None:
        if pointer != self._pointer:
            self._cursor = self._pointer = pointer

    def press(self, player: Controller, key: str, pointer: Vec) -> bool:
        """Let a key work the buttons, and return whether it did."""
        focus, name = player.hud.focus, key.removeprefix("pad_")
        # Enter presses what the arrows chose, never what the mouse happens to rest on.
        by_arrows = self._cursor != self._pointer and self.pointed()
        if key == "mouse_left":
            self._cursor = self._pointer = pointer
        elif focus is None:
            return False
        elif isinstance(focus, TakesText) and key in _TYPED and not (key == "enter" and by_arrows):
            focus.type(_TYPED[key])
            return True
        elif name in _STEPS and self.shown:
            self._step(*_STEPS[name])
            return True
        elif key not in ("enter", "pad_a"):
            return False
        pointed = self.pointed() if key == "mouse_left" else by_arrows or self._first()
        if pointed is not None and "disabled" not in pointed[1].style:
            # The button is that of the last frame, and may have gone since.
            with contextlib.suppress(KeyError):
                player.hud.click(pointed[1])
        if player.hud.focus is not focus:  # The arrows have chosen nothing in the next screen.
            self._cursor = self._pointer
        return pointed is not None

    def type(self, player: Controller, text: str) -> None:
        if isinstance(focus := player.hud.focus, TakesText):
            focus.type(text)

    def pointed(self) -> tuple[pygame.Rect, Button] | None:
        cursor = self._cursor
        return next((each for each in self.shown if cursor and each[0].collidepoint(cursor)), None)

    def _first(self) -> tuple[pygame.Rect, Button] | None:
        return min(self.shown, key=lambda each: "primary" not in each[1].style, default=None)

    def _step(self, across: int, down: int) -> None:
        """Point at the nearest button in a direction; or if none is pointed at, at the main one."""
        if (pointed := self.pointed()) is None:
            self._cursor = first[0].center if (first := self._first()) else None
            return
        x, y = pointed[0].center
        ways = [
            (
                (r.centerx - x) * across + (r.centery - y) * down,
                abs((r.centerx - x) * down + (r.centery - y) * across),
                r.center,
            )
            for r, _ in self.shown
        ]
        # One that lies more to the side than ahead is the last resort.
        ahead = [(aside > far, far + 2 * aside, centre) for far, aside, centre in ways if far > 8]
        self._cursor = min(ahead)[2] if ahead else self._cursor
