"""Where a round body can go among walls, and the work that it takes to find out."""

from __future__ import annotations

import math
from functools import lru_cache

from gamefeatures_topdown.grid import Grid
from gamefeatures_topdown.shapes import Box, Circle, Shape, Vec

Node = int
"""A lattice point's column and row in one number, which is quick to look up and to save."""
Link = tuple[int, int, int, float]
"""What a move adds to a node, to its column and to its row; and its length."""

_ROWS = 4_000_037_003
_AROUND = tuple(
    (x * _ROWS + y, x, y, math.hypot(x, y)) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y
)
_TOLERANCE = 1e-3
_STRETCH = 128.0
_MOST_REMEMBERED = 80_000
# Work is counted in tests of one box.
_LOOK_UP_WORK = 8
_NODE_WORK = 16


def place_of(node: Node) -> tuple[int, int]:
    """Return a node's column and row."""
    column, row = divmod(node + _ROWS // 2, _ROWS)
    return column, row - _ROWS // 2


class Terrain:
    """The walls, as a body of one radius meets them."""

    def __init__(self, walls: Grid, radius: float) -> None:
        self.walls = walls
        self.tight = radius - _TOLERANCE
        self.work = 0
        """Grows with each question. What is remembered counts in full, so no game depends on it."""
        # Powers of two meet the middles of tiles.
        wide = 2.0 ** math.ceil(math.log2(2 * radius))
        fine = 2.0 ** math.floor(math.log2(radius))
        self.lattices = Lattice(self, wide, wide / 2), Lattice(self, fine, 0.0)
        """One as wide as the body, and a fine one for when that has no way."""

    def fits(self, point: Vec) -> bool:
        nearby = self.walls.near(Circle(point, abs(self.tight)).bounds)
        self.work += _LOOK_UP_WORK + sum([wall._work for wall in nearby])
        return all(wall.clearance(point)[0] >= self.tight for wall in nearby)

    def is_clear(self, start: Vec, end: Vec) -> bool:
        # In stretches, since the box around a long diagonal holds many walls that it never nears.
        radius, (x, y), shapes, tested = self.tight, start, self.walls.shapes, set[int]()
        parts = math.ceil(math.dist(start, end) / _STRETCH)
        parts = parts if 0 < parts <= len(shapes) else 1
        dx, dy = (end[0] - x) / parts, (end[1] - y) / parts
        wide, high = abs(dx) / 2 + radius, abs(dy) / 2 + radius
        for part in range(parts):
            mid_x, mid_y = x + dx * (part + 0.5), y + dy * (part + 0.5)
            self.work += 2 * _LOOK_UP_WORK
            for key in self.walls.keys_near(
                (mid_x - wide, mid_y - high, mid_x + wide, mid_y + high)
            ):
                if key not in tested:
                    self.work += 3 * shapes[key]._work
                    if shapes[key]._blocks(start, end, radius):
                        return False
                    tested.add(key)
        return True


class Lattice:
    """Points whose links are worked out only where searched, and forgotten as walls change."""

    def __init__(self, terrain: Terrain, step: float, offset: float) -> None:
        self._terrain = terrain
        self._step = step
        self._offset = offset
        self._known: dict[Node, tuple[tuple[Link, ...], int]] = {}
        self._revision = -1

    def point(self, node: Node) -> Vec:
        column, row = place_of(node)
        return column * self._step + self._offset, row * self._step + self._offset

    def entry(self, point: Vec) -> Node | None:
        """Return the nearest node that a body at `point` can go straight to."""
        terrain, (column, row) = (
            self._terrain,
            (round((e - self._offset) / self._step) for e in point),
        )
        if max(abs(column), abs(row)) > _ROWS // 4:
            return None
        nearest = column * _ROWS + row
        around = [nearest, *(nearest + link[0] for link in _AROUND)]
        around.sort(key=lambda node: math.dist(point, self.point(node)))
        terrain.work += 2 * _NODE_WORK
        # A body that a wall has appeared on may walk out of it, in any direction.
        wedged = not terrain.fits(point)
        for node in around:
            there = self.point(node)
            if terrain.fits(there) and (wedged or terrain.is_clear(point, there)):
                return node
        return None

    def links(self, node: Node) -> tuple[Link, ...]:
        """Return the moves from a node that no wall is in the way of."""
        terrain = self._terrain
        if self._revision != terrain.walls.revision or len(self._known) > _MOST_REMEMBERED:
            self._known, self._revision = {}, terrain.walls.revision
        if (known := self._known.get(node)) is None:
            known = self._known[node] = self._survey(node)
        terrain.work += known[1]
        return known[0]

    def _survey(self, node: Node) -> tuple[tuple[Link, ...], int]:
        step, tight, barred, work = self._step, self._terrain.tight, 0, _NODE_WORK
        x, y = here = self.point(node)
        reach = step + abs(tight)
        for wall in self._terrain.walls.near((x - reach, y - reach, x + reach, y + reach)):
            work += wall._work
            left, top, right, bottom = wall.bounds
            left, top, right, bottom = left - x, top - y, right - x, bottom - y
            if left > reach or top > reach or right < -reach or bottom < -reach:
                continue
            if type(wall) is Box:
                work += 8
                barred |= _barred_by_box(
                    left if left > -reach else -reach,
                    top if top > -reach else -reach,
                    right if right < reach else reach,
                    bottom if bottom < reach else reach,
                    step,
                    tight,
                )
            elif wall.clearance(here)[0] < reach + step / 2:
                work += 8 * wall._work
                barred |= _barred(wall, here, step, tight)
        return _links(barred, work)


def _barred(wall: Shape, here: Vec, step: float, radius: float) -> int:
    """Return a bit for each move that a wall is in the way of."""
    ends = [(here[0] + x * step, here[1] + y * step) for _, x, y, _ in _AROUND]
    return sum([wall._blocks(here, end, radius) << bit for bit, end in enumerate(ends)])


@lru_cache(4096)
def _barred_by_box(x1: float, y1: float, x2: float, y2: float, step: float, radius: float) -> int:
    """Seen from a node, and cut to what is in reach, the walls of a map of tiles are much alike."""
    return _barred(Box(((x1, y1), (x2, y1), (x2, y2), (x1, y2))), (0.0, 0.0), step, radius)


@lru_cache(4096)
def _links(barred: int, work: int) -> tuple[tuple[Link, ...], int]:
    """Most nodes are like others, and so need no memory of their own."""
    return tuple(link for bit, link in enumerate(_AROUND) if not barred >> bit & 1), work
