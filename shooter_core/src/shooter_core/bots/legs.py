"""How a bot gets about."""

from __future__ import annotations

import math

from gamefeatures import World
from gamefeatures_topdown import Space, Vec, unit

_ARRIVED = 14.0
"""A bot steers ten times a second, so it must count a point as reached from half a stride away."""
_SAME_GOAL = 48.0
_RETRY_SECONDS = 8.0


class Legs:
    """Follows a path, and finds another when walls change or it has been pushed off this one."""

    def __init__(self, world: World, radius: float) -> None:
        self._world = world
        self._space = world[Space]
        self._radius = radius
        self._goal: Vec | None = None
        self._path: list[Vec] = []
        self._on_path = False
        self._revision = 0
        self._was_at: Vec | None = None
        self._failed: dict[Vec, float] = {}
        self._turn, self._turn_until = 1.0, 0.0

    @property
    def idle(self) -> bool:
        return not self._path

    def cannot_reach(self, goal: Vec) -> bool:
        return self._failed.get(goal, 0.0) > self._world.time

    def is_done_with(self, here: Vec, goal: Vec) -> bool:
        return math.dist(here, goal) < _SAME_GOAL or self.cannot_reach(goal)

    def go(self, here: Vec, goal: Vec, within: float) -> None:
        """Head for `goal`. Once `within` that distance of it, move about there."""
        if self._path and self._goal and math.dist(goal, self._goal) < _SAME_GOAL:
            return
        self._goal, random = goal, self._world.random
        angle, reach = random.random() * math.tau, random.random() * within * 0.8
        spot = goal[0] + reach * math.cos(angle), goal[1] + reach * math.sin(angle)
        if not self._route(
            here, spot if within and self._space.is_clear(goal, spot, self._radius) else goal
        ):
            now = self._world.time
            self._failed = {each: until for each, until in self._failed.items() if until > now}
            self._failed[goal] = now + _RETRY_SECONDS

    def walk(self, here: Vec) -> Vec:
        """Return the way to steer along the path."""
        path = self._path
        while path and math.dist(here, path[0]) < _ARRIVED:
            path.pop(0)
        stalled = self._was_at is not None and math.dist(here, self._was_at) < 2
        in_doubt = stalled or not self._on_path or self._revision != self._space.walls.revision
        if path and in_doubt and not self._space.is_clear(here, path[0], self._radius):
            self._route(here, path[-1])
        self._on_path, self._was_at, self._revision = True, here, self._space.walls.revision
        if not self._path:
            return 0.0, 0.0
        return unit((self._path[0][0] - here[0], self._path[0][1] - here[1]))

    def circle(self, here: Vec, enemy: Vec, distance: float) -> Vec:
        """Return the way to steer in a fight: from side to side, and towards `distance`."""
        world = self._world
        stalled = self._was_at is not None and math.dist(here, self._was_at) < 6
        if stalled or world.time >= self._turn_until:
            self._turn, self._turn_until = -self._turn, world.time + world.random.uniform(0.5, 1.4)
        self._on_path, self._was_at = False, here
        x, y = unit((enemy[0] - here[0], enemy[1] - here[1]))
        closing = max(-1.0, min(1.5, (math.dist(here, enemy) - distance) / 80))
        return unit((x * closing - y * self._turn, y * closing + x * self._turn))

    def _route(self, here: Vec, goal: Vec) -> bool:
        self._path = self._space.path(here, goal, self._radius) or []
        self._on_path, self._revision = True, self._space.walls.revision
        return bool(self._path)
