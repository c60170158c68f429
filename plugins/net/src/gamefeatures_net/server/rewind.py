"""Where actors were, for judging a shot as its player saw it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from itertools import pairwise

from gamefeatures import Controller, World
from gamefeatures_net.values import lerp

Positions = Mapping[int, tuple[float, ...]]


class Rewind:
    """The recent positions of actors, by which a shot is judged as its player saw it."""

    def __init__(self, world: World, seen_time: Callable[[Controller], float | None]) -> None:
        self._world, self._seen_time = world, seen_time
        self._history: deque[tuple[float, Positions]] = deque()
        self._last: tuple[object, Positions] = (None, {})

    def note(self, positions: Positions) -> None:
        now, most = self._world.time, self._world.settings["net"]["max_rewind"]
        self._history.append((now, positions))
        while len(self._history) > 2 and (
            self._history[1][0] < now - most or len(self._history) > 600
        ):
            self._history.popleft()

    def positions(self, player: Controller) -> Positions:
        if (seen := self._seen_time(player)) is None:
            return {}
        world = self._world
        seen = max(seen, world.time - world.settings["net"]["max_rewind"])
        if self._last[0] != (asked := (player.id, world.ticks)):
            self._last = asked, self._at(seen, player.pawn.id if player.pawn else 0)
        return self._last[1]

    def _at(self, time: float, but: int) -> Positions:
        for (start, before), (end, after) in pairwise(self._history):
            if time <= end:
                part, now = max(0.0, (time - start) / (end - start)), self._history[-1][1]
                return {
                    key: lerp(before[key], position, part)
                    for key, position in after.items()
                    if key != but and key in before and not before[key] == position == now.get(key)
                }
        return {}
