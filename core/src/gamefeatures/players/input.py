"""One player's input tags and axes, gathered between ticks and handled once in each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.data.tags import tag_key

BLOCKED = "Input.Blocked"

Axis = tuple[float, float]
InputFrame = tuple[Sequence[str], Sequence[str], Sequence[str]]
"""The input tags that were held, pressed and released in one tick."""


class PlayerInput(NamedTuple):
    """All of one player's input for one tick, as plain data. Tags are in lower case."""

    # Replays store these by position.
    held: tuple[str, ...] = ()
    """The input tags that are down."""
    pressed: tuple[str, ...] = ()
    """The tags that went down since the last tick."""
    released: tuple[str, ...] = ()
    """The tags that went up since the last tick."""
    axes: tuple[tuple[str, float, float], ...] = ()
    """Each axis that is not zero, as `(tag, x, y)`."""
    menu: str = ""
    """The class name of the menu that takes this input instead of the pawn. Empty for none."""


class InputState:
    """What one player holds, and has pressed and released since the last tick."""

    def __init__(self) -> None:
        # Dicts, not sets: their order must not depend on the hash seed.
        self.held: dict[str, None] = {}
        self.blocked = self.raw = False
        self.menu = ""
        self.fed_menu: str | None = None
        """If this tick's input was heard elsewhere, the menu that took it there."""
        self._pressed: dict[str, None] = {}
        self._released: dict[str, None] = {}
        self._owed: dict[str, None] = {}
        self.axes: dict[str, Axis] = {}
        self._fed: PlayerInput | None = None
        """What `held` and the axes were fed from, until something else changes them."""

    def press(self, tag: str) -> None:
        key = tag_key(tag)
        self.held[key] = self._pressed[key] = self._fed = None

    def release(self, tag: str) -> None:
        key = tag_key(tag)
        if key in self.held:
            del self.held[key]
            self._released[key] = self._fed = None

    def set_axis(self, tag: str, value: float | Sequence[float]) -> None:
        parts = (value, 0.0) if isinstance(value, int | float) else tuple(value)
        if len(parts) != 2 or not all(map(math.isfinite, parts)):
            raise GameFeaturesError(f"An axis takes one or two finite numbers, not {value!r}.")
        self.axes[tag_key(tag)] = (float(parts[0]), float(parts[1]))
        self._fed = None

    def peek(self) -> PlayerInput:
        fed = self._fed
        if fed and not (self._pressed or self._released or self.menu or fed.menu):
            return fed
        axes = tuple([(tag, x, y) for tag, (x, y) in self.axes.items() if x or y])
        tags = (*self.held,), (*self._pressed,), (*self._released,)
        return PlayerInput(*tags, () if self.menu else axes, self.menu)

    def feed(self, given: PlayerInput, raw: bool) -> None:
        if given is not self._fed:
            self._take_in(given)
        self.fed_menu, self.raw = given.menu, raw

    def _take_in(self, given: PlayerInput) -> None:
        tags, pressed, released, listed, _ = given
        axes = {}
        for tag, x, y in listed:
            if not math.isfinite(x + y):
                raise GameFeaturesError(f"An axis takes two finite numbers, not {(x, y)!r}.")
            axes[tag] = x, y
        if pressed or released or self._fed is None or tags != self._fed.held:
            held = dict.fromkeys(tags)
            let_go = [key for key in (*self.held, *pressed) if key not in held]
            self._pressed |= dict.fromkeys(pressed)
            self._released |= dict.fromkeys((*released, *let_go))
            self.held = held
        self.axes, self._fed = axes, given

    def divert(self) -> list[str]:
        """Return what was pressed, for a menu. To the game, everything has been let go."""
        pressed, self._fed = [*self._pressed], None
        self.held, self._pressed, self._released = {}, {}, self.held | self._released
        return pressed

    def take(self) -> InputFrame | None:
        """Return this tick's input, or None if there is none."""
        self.blocked = False
        if not (self._pressed or self._released or self._owed):
            return ([*self.held], (), ()) if self.held else None
        frame = [*self.held], [*self._pressed], [*(self._owed | self._released)]
        self._pressed, self._released, self._owed, self._fed = {}, {}, {}, None
        return frame

    def block(self) -> list[str]:
        """Clear this tick's input, and return what was pressed in it."""
        self.blocked, self._fed, pressed = True, None, [*self._pressed]
        # An ability that waits for a release would wait for ever, so it gets one after the block.
        self._owed |= self.held | self._released
        self.held, self._pressed, self._released = {}, {}, {}
        return pressed
