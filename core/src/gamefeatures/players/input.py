"""One player's input tags and axes, gathered between ticks and handled once in each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gamefeatures.kernel.base.errors import GameFeaturesError
from gamefeatures.kernel.data.tags import tag_key

BLOCKED = "Input.Blocked"

Axis = tuple[float, float]


class InputFrame(NamedTuple):
    """What happened to the input tags in one tick."""

    held: Sequence[str] = ()
    pressed: Sequence[str] = ()
    released: Sequence[str] = ()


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
        self._axes: dict[str, Axis] = {}

    def press(self, tag: str) -> None:
        key = tag_key(tag)
        self.held[key] = self._pressed[key] = None

    def release(self, tag: str) -> None:
        key = tag_key(tag)
        if key in self.held:
            del self.held[key]
            self._released[key] = None

    def set_axis(self, tag: str, value: float | Sequence[float]) -> None:
        parts = (value, 0.0) if isinstance(value, int | float) else tuple(value)
        if len(parts) != 2 or not all(map(math.isfinite, parts)):
            raise GameFeaturesError(f"An axis takes one or two finite numbers, not {value!r}.")
        self._axes[tag_key(tag)] = (float(parts[0]), float(parts[1]))

    def axis(self, tag: str) -> Axis:
        if self.blocked or self.menu:
            return 0.0, 0.0
        return self._axes.get(tag.casefold(), (0.0, 0.0))

    def peek(self) -> PlayerInput:
        axes = tuple([(tag, x, y) for tag, (x, y) in self._axes.items() if x or y])
        tags = (*self.held,), (*self._pressed,), (*self._released,)
        return PlayerInput(*tags, () if self.menu else axes, self.menu)

    def feed(self, given: PlayerInput, raw: bool) -> None:
        for _, x, y in given.axes:
            if not math.isfinite(x + y):
                raise GameFeaturesError(f"An axis takes two finite numbers, not {(x, y)!r}.")
        held = dict.fromkeys(given.held)
        if given.pressed or given.released or held != self.held:
            self._pressed |= dict.fromkeys(given.pressed)
            let_go = (key for key in (*self.held, *given.pressed) if key not in held)
            self._released |= dict.fromkeys((*given.released, *let_go))
        self.held, self._axes = held, {tag: (x, y) for tag, x, y in given.axes}
        self.fed_menu, self.raw = given.menu, raw

    def divert(self) -> list[str]:
        """Return what was pressed, for a menu. To the game, everything has been let go."""
        pressed = [*self._pressed]
        self.held, self._pressed, self._released = {}, {}, self.held | self._released
        return pressed

    def take(self) -> InputFrame | None:
        """Return this tick's input, or None if there is none."""
        self.blocked = False
        if not (self.held or self._released or self._owed):
            return None
        frame = InputFrame([*self.held], [*self._pressed], [*(self._owed | self._released)])
        self._pressed, self._released, self._owed = {}, {}, {}
        return frame

    def block(self) -> list[str]:
        """Clear this tick's input, and return what was pressed in it."""
        self.blocked, pressed = True, [*self._pressed]
        # An ability that waits for a release would wait for ever, so it gets one after the block.
        self._owed |= self.held | self._released
        self.held, self._pressed, self._released = {}, {}, {}
        return pressed
