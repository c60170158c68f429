"""What features add to the window: screens and their parts, keys, and a message."""

from __future__ import annotations

import logging
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from gamefeatures import Column, Element, Scope, Text, Widget
from gamefeatures.commands import plain

log = logging.getLogger("gamefeatures.display")

T = TypeVar("T")

_GOOD_SECONDS, _BAD_SECONDS = 2.5, 10.0
_LETTERS_IN_A_LINE = 60
"""Few enough to leave the corners of the HUD free."""
_USUAL_ORDER = 70


class _Part(NamedTuple):
    """One claim to a part of a screen."""

    name: str
    view: Callable[..., Element]
    order: int | None
    scope: Scope


class Additions:
    """The part of a Host that holds no game, and so lasts through travel and loading."""

    def __init__(self) -> None:
        self.message: Element = ""
        self._message_seconds, self._is_bad = 0.0, False
        self._parts: list[_Part] = []
        self._makers: list[tuple[str, Callable[[], Widget]]] = []
        self._keys: list[tuple[str, Callable[[], object]]] = []
        self._drop_takers: list[Callable[[Path], object]] = []

    def add_part(
        self, scope: Scope, name: str, view: Callable[..., Element], order: int | None = None
    ) -> None:
        part = _Part(name, view, order, scope.child())
        _add(part.scope, self._parts, part)

    def add_screen(self, scope: Scope, name: str, make: Callable[[], Widget]) -> None:
        _add(scope, self._makers, (name, make))

    def parts(self, screen: str, *about: object) -> dict[str, Element]:
        # What gives no order replaces another part, and so wins whichever came first.
        claims = [each for each in self._parts if each.name.startswith(f"{screen}/")]
        winners = {each.name: each for each in sorted(claims, key=lambda e: e.order is None)}
        orders = {each.name: each.order for each in claims if each.order is not None}
        names = sorted(winners, key=lambda name: orders.get(name, _USUAL_ORDER))
        views = {name.partition("/")[2]: self._view(winners[name], about) for name in names}
        return {name: view for name, view in views.items() if view}

    def makers(self, screen: str) -> list[Callable[[], Widget]]:
        """Return all that can make a screen, the window's own first."""
        return [make for name, make in self._makers if name == screen]

    def on_key(self, scope: Scope, key: str, call: Callable[[], object]) -> None:
        _add(scope, self._keys, (key, call))

    def on_drop(self, scope: Scope, call: Callable[[Path], object]) -> None:
        _add(scope, self._drop_takers, call)

    def tell(self, text: str, *, good: bool = True) -> None:
        if not good:  # The window may be about to close.
            log.error("%s", plain(text))
        elif self._is_bad and self._message_seconds > _BAD_SECONDS - _GOOD_SECONDS:
            return  # There has been no time to read the bad news.
        lines = textwrap.wrap(text, _LETTERS_IN_A_LINE, break_on_hyphens=False, max_lines=8)
        colour = "good" if good else "warning"
        self.message = Column(*(Text(each, colour) for each in lines), style="panel")
        self._message_seconds, self._is_bad = _GOOD_SECONDS if good else _BAD_SECONDS, not good

    def complain(self, text: str) -> None:
        self.tell(text, good=False)

    def press(self, key: str) -> bool:
        """Return whether a feature has taken the key."""
        calls = [call for wanted, call in self._keys if wanted == key]
        for call in calls:
            call()
        return bool(calls)

    def drop(self, path: Path) -> None:
        for call in [*self._drop_takers]:
            call(path)

    def age_message(self, seconds: float) -> None:
        self._message_seconds -= seconds
        if self._message_seconds <= 0:
            self.message = ""

    def _view(self, part: _Part, about: tuple[object, ...]) -> Element:
        try:
            return part.view(*about)
        except Exception as error:  # One feature's part must not take the whole menu with it.
            part.scope.close()
            self.complain(f'"{part.name}" is left out of the menu: {error!r}')
            return ""


def _add(scope: Scope, items: list[T], item: T) -> None:
    scope.defer(lambda: items.remove(item))
    items.append(item)
