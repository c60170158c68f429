"""The objects of a map, and the base of all that play puts on it."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gamefeatures import Actor, Component, Scope, World
from gamefeatures_topdown import Space, Vec, position_of
from outpost.kinds import StageId

CELL = 48
Cell = tuple[int, int]
"""A column and a row of the map's tiles."""


def cell_at(point: Vec) -> Cell:
    return int(point[0] // CELL), int(point[1] // CELL)


def centre_of(cell: Cell) -> Vec:
    return (cell[0] + 0.5) * CELL, (cell[1] + 0.5) * CELL


def heading(start: Vec, end: Vec) -> int:
    # Whole degrees are the same on every system, so replays are too.
    return round(math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])))


class Piece(Actor):
    """A tower, an enemy or a shot. Every player sees the whole board."""

    replicated = True
    always_relevant = True


def place(world: World, data_id: str, at: Vec, *components: Component) -> Actor:
    """Spawn a piece that leaves, and is saved, with the feature whose data file it is made of."""
    return world.spawn(scope_for(world, data_id), Piece, *components, position=at)


def scope_for(world: World, data_id: str) -> Scope:
    scope = world.scope_of(data_id.partition("/")[0])
    assert scope is not None
    return scope


class Way:
    """A line of points, measured back from its end."""

    def __init__(self, points: list[Vec]) -> None:
        legs = [(start, end) for start, end in pairwise(points) if start != end][::-1]
        self._marks = [*accumulate(math.dist(*leg) for leg in legs)]
        self._legs = [
            (a, (b[0] - a[0]) / math.dist(a, b), (b[1] - a[1]) / math.dist(a, b), heading(a, b))
            for a, b in legs
        ]
        self.length = self._marks[-1]
        legs_by_row = zip(self._marks, self._legs, strict=True)
        self._table = np.array([(mark, *start, *rest) for mark, (start, *rest) in legs_by_row]).T

    def at(self, left: float) -> tuple[float, float, int]:
        """Return x, y and the heading of a walker with this far left to go."""
        index = bisect_left(self._marks, left, hi=len(self._marks) - 1)
        (x, y), dx, dy, degrees = self._legs[index]
        gone = self._marks[index] - left
        return x + dx * gone, y + dy * gone, degrees

    def at_each(self, left: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Do as `at` does, for many walkers."""
        index = self._table[0, :-1].searchsorted(left)
        mark, x, y, dx, dy, degrees = (row[index] for row in self._table)
        return x + dx * (mark - left), y + dy * (mark - left), degrees

    @cached_property
    def samples(self) -> list[Vec]:
        """Points along it, half a cell apart."""
        return [self.at(left)[:2] for left in range(0, int(self.length), CELL // 2)]


@dataclass(eq=False)
class Route(Actor):
    """A polyline that enemies walk, from its first point to its last. Fliers go straight."""

    points: tuple[Vec, ...] = ()
    """The points of the line, relative to the actor's position."""

    def pre_initialize(self) -> None:
        x, y = position_of(self)
        points = [(x + dx, y + dy) for dx, dy in self.points]
        if not points or points[0] == points[-1]:
            raise ValueError("a Route is a polyline that ends away from its start")
        self.ground, self.air = Way(points), Way([points[0], points[-1]])
        self.cells = set(map(cell_at, self.ground.samples))


@dataclass(eq=False)
class Board(Actor):
    """The rectangle that the players see and build in."""

    stage: StageId = "outpost/meadow"
    """The id of the file under `stages/` that this map is for."""
    size: Vec = (960, 528)
    """The rectangle's width and height, in units of the world."""

    def post_initialize(self) -> None:
        if not self.world.actors(Route):
            raise ValueError("an Outpost map needs a polyline of the class Route")

    @cached_property
    def cells(self) -> list[Cell]:
        """The cells that lie in it."""
        (x, y), (width, height) = position_of(self), self.size
        left, top = cell_at((x + (CELL - width) / 2, y + (CELL - height) / 2))
        right, bottom = left + round(width / CELL), top + round(height / CELL)
        return list(product(range(left, right), range(top, bottom)))

    def is_plot(self, cell: Cell) -> bool:
        """Return whether a cell is on the board, and clear of routes and walls."""
        return (
            cell in self.cells
            and not any(cell in route.cells for route in self.world.actors(Route))
            and self.world[Space].is_clear(centre_of(cell), centre_of(cell), CELL / 4)
        )
