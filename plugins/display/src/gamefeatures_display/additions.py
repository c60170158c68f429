"""What features add to the window: entries in its menus, keys, and a message."""

from __future__ import annotations

import logging
import textwrap
from collections.abc import Callable
from typing import TypeVar

from gamefeatures import Column, Element, Scope, Text
from gamefeatures.commands import plain

log = logging.getLogger("gamefeatures.display")

T = TypeVar("T")

_GOOD_SECONDS, _BAD_SECONDS = 2.5, 10.0
_LETTERS_IN_A_LINE = 60
"""Few enough to leave the corners of the HUD free."""


class Additions:
    """The part of a Host that holds no game, and so lasts through travel and loading."""

    def __init__(self) -> None:
        self.message: Element = ""
        self._message_seconds, self._is_bad = 0.0, False
        self._views: list[Callable[[], Element]] = []
        self._keys: list[tuple[str, Callable[[], object]]] = []

    def add_to_menu(self, scope: Scope, view: Callable[[], Element]) -> None:
        _add(scope, self._views, view)

    def on_key(self, scope: Scope, key: str, call: Callable[[], object]) -> None:
        _add(scope, self._keys, (key, call))

    def tell(self, text: str, *, good: bool = True) -> None:
        if not good:  # The window may be about to close.
            log.error("%s", plain(text))
        elif self._is_bad and self._message_seconds > _BAD_SECONDS - _GOOD_SECONDS:
            return  # There has been no time to read the bad news.
        lines = textwrap.wrap(text, _LETTERS_IN_A_LINE, break_on_hyphens=False, max_lines=8)
        colour = "good" if good else "warning"
        self.message = Column(*(Text(each, colour) for each in lines), style="panel")
        self._message_seconds, self._is_bad = _GOOD_SECONDS if good else _BAD_SECONDS, not good

    def entries(self) -> list[Element]:
        return [view() for view in self._views]

    def press(self, key: str) -> None:
        for call in [call for wanted, call in self._keys if wanted == key]:
            call()

    def age_message(self, seconds: float) -> None:
        self._message_seconds -= seconds
        if self._message_seconds <= 0:
            self.message = ""


def _add(scope: Scope, items: list[T], item: T) -> None:
    scope.defer(lambda: items.remove(item))
    items.append(item)
