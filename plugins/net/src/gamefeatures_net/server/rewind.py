"""Where actors were, for judging a shot as its player saw it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from itertools import pairwise

from gamefeatures import Controller, World
from gamefeatures_net.server.vicinity import Position
from gamefeatures_net.values import lerp

Positions = Mapping[int, Position]


class Rewind:
    """The recent positions of actors, by which a shot is judged as its player saw it."""

    def __init__(self, world: World, seen_time: Callable[[Controller], float | None]) -> None:
        self._world, self._seen_time = world, seen_time
        self._history: deque[tuple[float, Positions]] = deque()
        self._last: tuple[object, Positions] = (None, {})
        self._moves: dict[float, list[tuple[int, Position, Position]]] = {}
        """By the time of a snapshot, those that have moved since the one before it."""

    @property
    def _most(self) -> float:
        """In game time. Lag is in real time, of which a faster game makes more."""
        seconds: float = self._world.settings["net"]["max_rewind"]
        return seconds * max(1, self._world.game.speed)

    def note(self, positions: Positions) -> None:
        now, most = self._world.time, self._most
        self._history.append((now, positions))
        self._moves.clear()
        while len(self._history) > 2 and (
            self._history[1][0] < now - most or len(self._history) > 600
        ):
            self._history.popleft()

    def positions(self, player: Controller) -> Positions:
        if (seen := self._seen_time(player)) is None:
            return {}
        world = self._world
        seen = max(seen, world.time - self._most)
        if self._last[0] != (asked := (player.id, world.ticks)):
            self._last = asked, self._at(seen, player.pawn.id if player.pawn else 0)
        return self._last[1]

    def _at(self, time: float, but: int) -> Positions:
        for (start, before), (end, after) in pairwise(self._history):
            if time <= end:
                if end not in self._moves:
                    now = self._history[-1][1]
                    self._moves[end] = [
                        (key, before[key], position)
                        for key, position in after.items()
                        if key in before and not before[key] == position == now.get(key)
                    ]
                part = max(0.0, (time - start) / (end - start))
                return {key: lerp(a, b, part) for key, a, b in self._moves[end] if key != but}
        return {}
