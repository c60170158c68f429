"""What could not be drawn or played. A feature's bad value must never close the window."""

from __future__ import annotations

import logging

import pygame

from gamefeatures.commands import plain

log = logging.getLogger("gamefeatures.display")

BAD_VALUE = (
    *(ArithmeticError, AttributeError, LookupError, MemoryError, TypeError, ValueError),
    pygame.error,
)
"""What drawing raises for a number, colour or file that makes no sense."""
_MOST = 100


class MediaErrors:
    """A log of what could not be drawn or played. It names each thing once, not in every frame."""

    def __init__(self) -> None:
        self._named: set[str] = set()

    def note(self, what: str, cause: object) -> None:
        if what not in self._named and len(self._named) < _MOST:
            self._named.add(what)
            log.warning("%.300s: %.300s", plain(what), plain(cause))

    def forget(self) -> None:
        self._named.clear()
