"""Elements that have been laid out, and the room that they were given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import pygame

Blit = tuple[pygame.Surface, tuple[int, int]]
Part = tuple["Box", int, int]
Role = Literal["", "panel", "control", "tooltip", "scroll"]

ENDLESS = 1 << 28


class Room(NamedTuple):
    """What an element may take, in the window's pixels."""

    width: int
    height: int = ENDLESS
    align: float = 0.0
    """From 0 for left to 1 for right. Columns inherit it."""
    least: tuple[int, int] = (0, 0)
    """The size to which a button, a field or a group stretches."""
    is_last: bool = True
    """Whether nothing that takes input comes below, so that its own end may be the way out."""
    zoom: float = 0.0
    """The size of an image's unit, if it is the world's."""


class Box:
    """An element that has been laid out. Places count from its top left corner.

    Its pictures are made when it first comes into view.
    """

    __slots__ = ("_blits", "height", "inner", "items", "parts", "role", "scrolls", "width")

    def __init__(
        self,
        width: int = 0,
        height: int = 0,
        paint: Callable[[], Sequence[Blit]] | tuple[()] = (),
        parts: Sequence[Part] = (),
        role: Role = "",
    ) -> None:
        self.width, self.height, self.parts, self.role = width, height, parts, role
        self._blits: Callable[[], Sequence[Blit]] | Sequence[Blit] = paint
        self.items: int = (role in ("control", "tooltip")) + sum([e[0].items for e in parts])
        self.scrolls: int = (role == "scroll") + sum([each[0].scrolls for each in parts])
        self.inner = (0, 0, width, height)
        """A slider's track, or where a field's text goes."""

    def blits(self) -> Sequence[Blit]:
        """Return its own pictures, which lie under its parts. If that raises, it has none."""
        if callable(paint := self._blits):
            self._blits = ()
            self._blits = paint = paint()
        return paint
