"""A spatial index: the cost of a question depends on what is nearby, not on the world's size."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from itertools import product

from gamefeatures_topdown.shapes import Bounds, Circle, Shape, Vec, overlap

Cell = tuple[int, int]
Span = tuple[int, int, int, int]
"""The first and the last cell of a rectangle."""

# A shape goes to a coarser grid if it covers too many cells, alone or with the other large ones.
_MOST_CELLS = 4096
_MOST_ENTRIES = 200_000
_FEW_CELLS = 4
_COARSER_BY = 16

_MOST_ANSWERS = 20_000
_LONGEST_ANSWER = 500


class Grid:
    """A spatial index of shapes. Answers come in key order, so history never changes a game."""

    def __init__(self, cell_size: float = 64.0) -> None:
        self.shapes: dict[int, Shape] = {}
        self.revision = 0
        """Changes whenever a shape comes, moves or goes."""
        self._size = cell_size
        self._cells: dict[Cell, set[int]] = {}
        self._spans: dict[int, Span] = {}
        self._homes: dict[int, list[set[int]]] = {}
        """The cells that each shape is in."""
        self._entries = 0
        self._coarser: Grid | None = None
        self._answers: dict[Span, tuple[int, ...]] = {}
        """Kept until a shape changes cells, which walls seldom do."""

    def put(self, key: int, shape: Shape) -> None:
        """Add a shape, or move the one with this key."""
        span = self._span(shape.bounds)
        if self._spans.get(key) != span or (self._coarser and key in self._coarser.shapes):
            self.discard(key)
            self._spans[key] = span
            count = _count(span)
            if count > max(_FEW_CELLS, min(_MOST_CELLS, _MOST_ENTRIES - self._entries)):
                self._coarser = self._coarser or Grid(self._size * _COARSER_BY)
                self._coarser.put(key, shape)
            else:
                self._entries += count
                self._homes[key] = [self._cells.setdefault(e, set()) for e in _cells_of(span)]
                for home in self._homes[key]:
                    home.add(key)
        self.shapes[key] = shape
        self.revision += 1

    def discard(self, key: int) -> None:
        """Remove the shape with this key, if there is one."""
        self.shapes.pop(key, None)
        self._answers.clear()
        self.revision += 1
        span = self._spans.pop(key, None)
        if self._coarser and key in self._coarser.shapes:
            self._coarser.discard(key)
            if not self._coarser.shapes:
                self._coarser = None
        elif span is not None:
            self._entries -= len(self._homes.pop(key))
            for cell in _cells_of(span):
                self._cells[cell].remove(key)
                if not self._cells[cell]:
                    del self._cells[cell]

    def keys_near(self, bounds: Bounds) -> tuple[int, ...]:
        """Return the key of every shape that may touch `bounds`."""
        span = self._span(bounds)
        keys = self._answers.get(span)
        if keys is None:
            if len(self._answers) > _MOST_ANSWERS:
                self._answers.clear()
            left, top, right, bottom = span
            if right - left <= 1 and bottom - top <= 1 and not self._coarser:
                get = self._cells.get
                found: Iterable[int] = {
                    *get((left, top), ()),
                    *get((left, bottom), ()),
                    *get((right, top), ()),
                    *get((right, bottom), ()),
                }
            elif _count(span) > len(self._cells) + len(
                self._coarser.shapes if self._coarser else ()
            ):
                found = self.shapes
            else:
                large = self._coarser.keys_near(bounds) if self._coarser else ()
                met = {key for key in large if _meet(span, self._spans[key])}
                found = met.union(*filter(None, map(self._cells.get, _cells_of(span))))
            # Python's collector soon ignores a tuple of numbers. Lists would set off full passes.
            keys = tuple(sorted(found))
            if len(keys) <= _LONGEST_ANSWER:
                self._answers[span] = keys
        return keys

    def near(self, bounds: Bounds) -> list[Shape]:
        """Return every shape that may touch `bounds`."""
        keys = self.keys_near(bounds)
        return [*map(self.shapes.__getitem__, keys)] if keys else []

    def overlapping(self, shape: Shape) -> list[int]:
        """Return the key of every shape that shares any area with this one."""
        return self._overlapping(shape, self.keys_near(shape.bounds))

    def touching(self, key: int) -> set[int]:
        """Return the key of every other shape that shares any area with the one of this key."""
        shape = self.shapes[key]
        near = (
            {*self.keys_near(shape.bounds)} if self._coarser else _NO_KEYS.union(*self._homes[key])
        )
        near.discard(key)
        return {*self._overlapping(shape, near)} if near else near

    def _overlapping(self, shape: Shape, keys: Iterable[int]) -> list[int]:
        shapes = self.shapes
        if not isinstance(shape, Circle):
            return [key for key in keys if overlap(shape, shapes[key])]
        centre, radius = shape
        return [
            key
            for key in keys
            if (
                math.dist(centre, other.centre) < radius + other.radius
                if type(other := shapes[key]) is Circle
                else overlap(shape, other)
            )
        ]

    def first_hit(
        self,
        origin: Vec,
        direction: Vec,
        distance: float,
        ignore: Callable[[int], bool] | None = None,
    ) -> tuple[float, int] | None:
        """Return the distance and key of the first shape on a ray with a unit direction."""
        best = (
            self._coarser.first_hit(origin, direction, distance, ignore) if self._coarser else None
        )
        size, cells, seen = self._size, self._cells, set[int]()
        # A ray across more cells than are in use is quicker to test against everything.
        everything = distance / size > len(cells)
        keys = set(self.shapes) if everything else _NO_KEYS
        column, across, next_x, gap_x = _crossings(origin[0], direction[0], size)
        row, down, next_y, gap_y = _crossings(origin[1], direction[1], size)
        reached = math.inf if everything else -1.0
        while True:
            if keys:
                for key in keys - seen:
                    hit = self.shapes[key]._ray(origin, direction)
                    nearer = hit is not None and (best is None or (hit, key) < best)
                    if (
                        hit is not None
                        and nearer
                        and hit <= distance
                        and not (ignore and ignore(key))
                    ):
                        best = hit, key
                seen |= keys
            if reached >= distance or (best is not None and best[0] < reached):
                return best
            keys = cells.get((column, row), _NO_KEYS)
            if next_x < next_y:
                reached, next_x, column = next_x, next_x + gap_x, column + across
            else:
                reached, next_y, row = next_y, next_y + gap_y, row + down

    def _span(self, bounds: Bounds) -> Span:
        size, floor, (left, top, right, bottom) = self._size, math.floor, bounds
        return floor(left / size), floor(top / size), floor(right / size), floor(bottom / size)


_NO_KEYS: set[int] = set()


def _crossings(start: float, heading: float, size: float) -> tuple[int, int, float, float]:
    """Along one axis: the first cell, the step, and how far to the first and each next border."""
    cell = math.floor(start / size)
    if not heading:
        return cell, 0, math.inf, math.inf
    first = ((cell + (heading > 0)) * size - start) / heading
    return cell, 1 if heading > 0 else -1, first, size / abs(heading)


def _cells_of(span: Span) -> product[Cell]:
    return product(range(span[0], span[2] + 1), range(span[1], span[3] + 1))


def _meet(one: Span, other: Span) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _count(span: Span) -> int:
    return (span[2] - span[0] + 1) * (span[3] - span[1] + 1)
