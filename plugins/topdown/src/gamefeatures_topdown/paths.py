"""Ways around walls, for a round body."""

from __future__ import annotations

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import pairwise

from gamefeatures_topdown.grid import Grid
from gamefeatures_topdown.shapes import Circle, Vec

Node = tuple[int, int]

MOST_NODES = 100_000
"""The plane has no edge, so a search gives up after this many lattice points from one end."""

_AROUND = [(x, y, math.hypot(x, y)) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
_TOLERANCE = 1e-3
_STRETCH = 128.0
# Trusting the straight line a little too much searches far less, and straightening repairs most.
_GREED = 1.25


class Pathfinder:
    """A search for paths: on a lattice as wide as the body, or a fine one if that finds none."""

    def __init__(self, walls: Grid, radius: float) -> None:
        self._walls = walls
        self._radius = radius
        # Powers of two meet the middles of tiles.
        wide = 2.0 ** math.ceil(math.log2(2 * radius))
        fine = 2.0 ** math.floor(math.log2(radius))
        self._lattices = _Lattice(self, wide, wide / 2), _Lattice(self, fine, 0.0)

    def path(self, start: Vec, goal: Vec) -> list[Vec] | None:
        if self.room(goal, self._radius) < self._radius - _TOLERANCE:
            return None
        if self.is_clear(start, goal):
            return [goal]
        for lattice in self._lattices:
            if points := lattice.way(start, goal):
                return self._straightened([start, *points, goal])
        return None

    def is_clear(self, start: Vec, end: Vec) -> bool:
        # In stretches, since the box around a long diagonal holds many walls that it never nears.
        radius, (x, y), tested = self._radius - _TOLERANCE, start, set[int]()
        parts = max(1, math.ceil(math.dist(start, end) / _STRETCH))
        dx, dy = (end[0] - x) / parts, (end[1] - y) / parts
        wide, high = abs(dx) / 2 + radius, abs(dy) / 2 + radius
        for part in range(parts):
            mid_x, mid_y = x + dx * (part + 0.5), y + dy * (part + 0.5)
            for key in self._walls.keys_near(
                (mid_x - wide, mid_y - high, mid_x + wide, mid_y + high)
            ):
                if key not in tested and self._walls.shapes[key]._blocks(start, end, radius):
                    return False
                tested.add(key)
        return True

    def room(self, point: Vec, enough: float) -> float:
        """Return the distance to the nearest wall, up to `enough`."""
        nearby = self._walls.near(Circle(point, enough).bounds)
        return min([enough, *(wall.clearance(point)[0] for wall in nearby)])

    def _straightened(self, points: list[Vec]) -> list[Vec]:
        corners = [
            b
            for (a, b), (_, c) in pairwise(pairwise(points))
            if (b[0] - a[0], b[1] - a[1]) != (c[0] - b[0], c[1] - b[1])
        ]
        path = [points[0]]
        for point, following in pairwise([*corners, points[-1]]):
            if not self.is_clear(path[-1], following):
                path.append(point)
        return [*path[1:], points[-1]]


class _Lattice:
    """A* over points that are worked out only where searched, and forgotten as walls change."""

    def __init__(self, finder: Pathfinder, step: float, offset: float) -> None:
        self._finder = finder
        self._step = step
        self._offset = offset
        self._tight = finder._radius - _TOLERANCE
        # Between two points with this much room, no wall can be in the way.
        self._roomy = math.hypot(finder._radius, step * math.sqrt(0.5))
        self._rooms: dict[Node, float] = {}
        self._links: dict[Node, list[tuple[Node, float]]] = {}
        self._revision = -1

    def way(self, start: Vec, goal: Vec) -> list[Vec] | None:
        revision = self._finder._walls.revision
        if self._revision != revision or len(self._rooms) > 2 * MOST_NODES:
            self._rooms, self._links, self._revision = {}, {}, revision
        first, last = self._entry(start), self._entry(goal)
        if first is None or last is None:
            return None
        # A slower search from the far end finds out quickly when the goal is walled in.
        searches = self._search(first, last, 64), self._search(last, first, 8)
        for there, back in zip(*searches, strict=False):
            if nodes := there or back[::-1]:
                return [self._point(node) for node in nodes]
        return None

    def _search(self, start: Node, goal: Node, pace: int) -> Iterator[list[Node]]:
        """Yield nothing after each `pace` nodes, and at last the way, if there is one."""
        costs, parents, done = {start: 0.0}, {start: start}, set[Node]()
        frontier, links, (goal_x, goal_y) = [(0.0, start)], self._links, goal
        while frontier and len(done) < MOST_NODES:
            node = heappop(frontier)[1]
            if node == goal:
                nodes = [goal]
                while nodes[-1] != start:
                    nodes.append(parents[nodes[-1]])
                yield nodes[::-1]
                return
            if node in done:
                continue
            done.add(node)
            so_far = costs[node]
            for other, length in links.get(node) or self._link(node):
                if other not in done and (cost := so_far + length) < costs.get(other, math.inf):
                    costs[other], parents[other] = cost, node
                    left = math.hypot(goal_x - other[0], goal_y - other[1])
                    heappush(frontier, (cost + _GREED * left, other))
            if not len(done) % pace:
                yield []

    def _link(self, node: Node) -> list[tuple[Node, float]]:
        links = self._links[node] = []
        for dx, dy, length in _AROUND:
            other = node[0] + dx, node[1] + dy
            room = min(self._room(node), self._room(other))
            if room >= self._roomy or (
                room >= self._tight and self._finder.is_clear(self._point(node), self._point(other))
            ):
                links.append((other, length))
        return links

    def _entry(self, point: Vec) -> Node | None:
        x, y = (round((part - self._offset) / self._step) for part in point)
        around = [(x, y), *((x + dx, y + dy) for dx, dy, _ in _AROUND)]
        around.sort(key=lambda node: math.dist(point, self._point(node)))
        # A body that a wall has appeared on may walk out of it, in any direction.
        wedged = self._finder.room(point, self._roomy) < self._tight
        for node in around:
            if self._room(node) >= self._tight and (
                wedged or self._finder.is_clear(point, self._point(node))
            ):
                return node
        return None

    def _point(self, node: Node) -> Vec:
        return node[0] * self._step + self._offset, node[1] * self._step + self._offset

    def _room(self, node: Node) -> float:
        if node not in self._rooms:
            self._rooms[node] = self._finder.room(self._point(node), self._roomy)
        return self._rooms[node]
