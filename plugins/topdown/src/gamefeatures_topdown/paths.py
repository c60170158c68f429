"""Ways around walls, for a round body."""

import heapq
import math
from collections.abc import Iterator
from itertools import pairwise

from gamefeatures_topdown.grid import Grid
from gamefeatures_topdown.shapes import Circle, Vec

Node = tuple[int, int]

MOST_NODES = 100_000
"""The plane has no edge, so a search gives up after this many lattice points from each end."""

_NEIGHBOURS = [(x, y, math.hypot(x, y)) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
_TOLERANCE = 1e-3


class Pathfinder:
    """A* over a lattice that is worked out only where searched, and forgotten as walls change."""

    def __init__(self, walls: Grid, radius: float) -> None:
        self._walls = walls
        self._radius = radius
        # A power of two meets the middles of tiles, and a step within the radius skips no wall.
        self._step: float = 2.0 ** math.floor(math.log2(radius))
        self._free: dict[Node, bool] = {}
        self._revision = walls.revision

    def path(self, start: Vec, goal: Vec) -> list[Vec] | None:
        if self._revision != self._walls.revision or len(self._free) > 4 * MOST_NODES:
            self._free, self._revision = {}, self._walls.revision
        if not self._fits(goal):
            return None
        if self.is_clear(start, goal):
            return [goal]
        first, last = self._entry(start), self._entry(goal)
        if first is None or last is None:
            return None
        # Searching from both ends finds out quickly when either one is walled in.
        for there, back in zip(self._search(first, last), self._search(last, first), strict=False):
            if nodes := there or back[::-1]:
                return self._straightened([start, *map(self._point, nodes), goal])
        return None

    def is_clear(self, start: Vec, end: Vec) -> bool:
        parts = max(1, math.ceil(4 * math.dist(start, end) / self._radius))
        dx, dy = (end[0] - start[0]) / parts, (end[1] - start[1]) / parts
        return all(self._fits((start[0] + dx * n, start[1] + dy * n)) for n in range(1, parts + 1))

    def _search(self, start: Node, goal: Node) -> Iterator[list[Node]]:
        """Yield nothing for each node that is tried, and at last the way, if there is one."""
        costs, parents, done = {start: 0.0}, {start: start}, set[Node]()
        frontier = [(0.0, 0.0, start)]
        while frontier and len(done) < MOST_NODES:
            node = heapq.heappop(frontier)[2]
            if node == goal:
                nodes = [goal]
                while nodes[-1] != start:
                    nodes.append(parents[nodes[-1]])
                yield nodes[::-1]
                return
            if node in done:
                continue
            done.add(node)
            for dx, dy, length in _NEIGHBOURS:
                other, cost = (node[0] + dx, node[1] + dy), costs[node] + length
                if cost < costs.get(other, math.inf) and self._is_free(other):
                    costs[other], parents[other] = cost, node
                    across, down = sorted((abs(goal[0] - other[0]), abs(goal[1] - other[1])))
                    left = down + across * (math.sqrt(2) - 1)
                    heapq.heappush(frontier, (round(cost + left, 6), left, other))
            yield []

    def _entry(self, point: Vec) -> Node | None:
        x, y = round(point[0] / self._step), round(point[1] / self._step)
        around = [(x, y), *((x + dx, y + dy) for dx, dy, _ in _NEIGHBOURS)]
        free = [node for node in around if self._is_free(node)]
        return min(free, key=lambda node: math.dist(point, self._point(node)), default=None)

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

    def _point(self, node: Node) -> Vec:
        return node[0] * self._step, node[1] * self._step

    def _is_free(self, node: Node) -> bool:
        if node not in self._free:
            self._free[node] = self._fits(self._point(node))
        return self._free[node]

    def _fits(self, point: Vec) -> bool:
        nearby = self._walls.near(Circle(point, self._radius).bounds)
        return all(wall.clearance(point)[0] >= self._radius - _TOLERANCE for wall in nearby)
