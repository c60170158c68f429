"""What keeps the instances of a component class that ticks in one call."""

from collections.abc import Callable
from itertools import islice
from typing import Any, Protocol


class Batch(Protocol):
    """Keeps the instances of one component class that play in one world, oldest first.

    It lasts while there are any. `add` and `remove` may come in mid-tick, and must not raise.
    """

    def add(self, component: Any) -> None:
        """Take one in, just before its `begin_play`."""

    def remove(self, component: Any) -> None:
        """Let one go, just before its `end_play`, or when a fault stops it."""

    def tick(self, count: int, dt: float) -> None:
        """Advance the `count` oldest. The others came during this tick."""


class ListBatch:
    """The batch behind `tick_all`."""

    def __init__(self, tick_all: Callable[[list[Any], float], None]) -> None:
        self._tick_all = tick_all
        self._members: dict[int, Any] = {}
        self._listed: list[Any] = []

    def add(self, component: Any) -> None:
        self._members[id(component)] = component

    def remove(self, component: Any) -> None:
        del self._members[id(component)]
        self._listed = []

    def tick(self, count: int, dt: float) -> None:
        if len(self._listed) != count:
            self._listed = list(islice(self._members.values(), count))
        self._tick_all(self._listed, dt)
