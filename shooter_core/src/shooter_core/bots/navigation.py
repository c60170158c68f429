"""How a bot gets about."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from gamefeatures import Pawn, transient
from gamefeatures_topdown import Pathfinder, Space, Vec, position_of, unit

_ARRIVED = 14.0
"""A bot steers ten times a second, so it must count a point as reached from half a stride away."""
_SAME_GOAL = 48.0
_RETRY_SECONDS = 8.0


@dataclass
class Navigation:
    """A bot's path. It finds another when walls change or the pawn has been pushed off this one."""

    radius: float = 14.0
    _goal: Vec | None = None
    _path: list[Vec] = field(default_factory=list)
    _sought: tuple[Vec | None, float] | None = None
    """While a search goes on: the goal to give up if it fails, and until when."""
    _on_path: bool = False
    _was_at: Vec | None = None
    _failed: dict[Vec, float] = field(default_factory=dict)
    _turn: float = 1.0
    _turn_until: float = 0.0
    _walls_seen: int | None = transient(None)
    """Their revision, which counts the changes of one Space and means nothing to the next."""

    @property
    def idle(self) -> bool:
        return not (self._path or self._sought)

    def cannot_reach(self, pawn: Pawn, goal: Vec) -> bool:
        return self._failed.get(goal, 0.0) > pawn.world.time

    def is_done_with(self, pawn: Pawn, goal: Vec) -> bool:
        return math.dist(position_of(pawn), goal) < _SAME_GOAL or self.cannot_reach(pawn, goal)

    def go(self, pawn: Pawn, goal: Vec, within: float) -> None:
        """Head for `goal`. Once `within` that distance of it, move about there."""
        if not self.idle and self._goal and math.dist(goal, self._goal) < _SAME_GOAL:
            return
        self._goal, random = goal, pawn.world.random
        angle, reach = random.random() * math.tau, random.random() * within * 0.8
        spot = goal[0] + reach * math.cos(angle), goal[1] + reach * math.sin(angle)
        is_open = within and pawn.world[Space].is_clear(goal, spot, self.radius)
        self._route(pawn, spot if is_open else goal, goal)

    def take_path(self, pawn: Pawn) -> None:
        """Take what the search has found, if it has finished. Until then the bot has no path."""
        if self._sought and not (finder := _finder_of(pawn)).searching:
            (goal, retry_at), self._sought, self._path = self._sought, None, finder.path or []
            finder.stop()
            if goal and not self._path:
                now = pawn.world.time
                self._failed = {each: until for each, until in self._failed.items() if until > now}
                self._failed[goal] = retry_at

    def walk(self, pawn: Pawn) -> Vec:
        """Return the way to steer along the path."""
        here, space, path = position_of(pawn), pawn.world[Space], self._path
        while path and math.dist(here, path[0]) < _ARRIVED:
            path.pop(0)
        stalled = self._was_at is not None and math.dist(here, self._was_at) < 2
        in_doubt = (
            stalled or not self._on_path or self._walls_seen not in (None, space.walls.revision)
        )
        if path and in_doubt and not space.is_clear(here, path[0], self.radius):
            self._route(pawn, path[-1])
        self._on_path, self._was_at, self._walls_seen = True, here, space.walls.revision
        if not self._path:
            return 0.0, 0.0
        return unit((self._path[0][0] - here[0], self._path[0][1] - here[1]))

    def circle(self, pawn: Pawn, enemy: Vec, distance: float) -> Vec:
        """Return the way to steer in a fight: from side to side, and towards `distance`."""
        world, here = pawn.world, position_of(pawn)
        stalled = self._was_at is not None and math.dist(here, self._was_at) < 6
        if stalled or world.time >= self._turn_until:
            self._turn, self._turn_until = -self._turn, world.time + world.random.uniform(0.5, 1.4)
        self._on_path, self._was_at = False, here
        x, y = unit((enemy[0] - here[0], enemy[1] - here[1]))
        closing = max(-1.0, min(1.5, (math.dist(here, enemy) - distance) / 80))
        return unit((x * closing - y * self._turn, y * closing + x * self._turn))

    def _route(self, pawn: Pawn, spot: Vec, goal: Vec | None = None) -> None:
        _finder_of(pawn).find(position_of(pawn), spot, self.radius)
        self._path, self._sought = [], (goal, pawn.world.time + _RETRY_SECONDS)
        self._on_path, self._walls_seen = True, pawn.world[Space].walls.revision
        self.take_path(pawn)


def _finder_of(pawn: Pawn) -> Pathfinder:
    assert pawn.controller is not None
    return pawn.controller[Pathfinder]
