"""A spatial index: the cost of a question depends on what is nearby, not on the world's size."""

import math
from collections.abc import Iterator
from itertools import product

from gamefeatures_topdown.shapes import Bounds, Shape, Vec

Cell = tuple[int, int]

# A shape that covers more cells is tested by every question instead.
_MOST_CELLS = 4096


class Grid:
    """Shapes by key. Answers come in key order, so history never changes a game."""

    def __init__(self, cell_size: float = 64.0) -> None:
        self.shapes: dict[int, Shape] = {}
        self.revision = 0
        """Changes whenever a shape comes, moves or goes."""
        self._size = cell_size
        self._cells: dict[Cell, set[int]] = {}
        self._huge: set[int] = set()

    def put(self, key: int, shape: Shape) -> None:
        """Add a shape, or move the one with this key."""
        span, old = self._span(shape.bounds), self.shapes.get(key)
        if old is None or self._span(old.bounds) != span:
            self.discard(key)
            if _count(span) > _MOST_CELLS:
                self._huge.add(key)
            else:
                for cell in product(*span):
                    self._cells.setdefault(cell, set()).add(key)
        self.shapes[key] = shape
        self.revision += 1

    def discard(self, key: int) -> None:
        shape = self.shapes.pop(key, None)
        self.revision += 1
        if key in self._huge:
            self._huge.remove(key)
        elif shape is not None:
            for cell in product(*self._span(shape.bounds)):
                self._cells[cell].remove(key)
                if not self._cells[cell]:
                    del self._cells[cell]

    def keys_near(self, bounds: Bounds) -> list[int]:
        """Return the key of every shape that may touch `bounds`."""
        span = self._span(bounds)
        if _count(span) > len(self._cells):
            return sorted(self.shapes)
        return sorted(self._huge.union(*(self._cells.get(cell, ()) for cell in product(*span))))

    def near(self, bounds: Bounds) -> list[Shape]:
        """Return every shape that may touch `bounds`."""
        return [self.shapes[key] for key in self.keys_near(bounds)]

    def first_hit(
        self, origin: Vec, direction: Vec, distance: float, ignore: int | None = None
    ) -> tuple[float, int] | None:
        """Return the distance and key of the first shape on a ray with a unit direction."""
        best: tuple[float, int] | None = None
        seen = {ignore}
        for keys, reached in self._along(origin, direction, distance):
            for key in keys - seen:
                hit = self.shapes[key].ray(origin, direction)
                if hit is not None and hit <= distance and (best is None or (hit, key) < best):
                    best = hit, key
            seen |= keys
            if best is not None and best[0] < reached:
                break
        return best

    def _along(
        self, origin: Vec, direction: Vec, distance: float
    ) -> Iterator[tuple[set[int], float]]:
        """Yield the keys in each cell of a ray, with the distance at which it leaves that cell."""
        size = self._size
        if distance / size > len(self._cells):
            yield set(self.shapes), distance
            return
        yield self._huge, 0.0
        cell = [math.floor(origin[0] / size), math.floor(origin[1] / size)]
        reached = 0.0
        while reached <= distance:
            exits = [
                ((index + (heading > 0)) * size - start) / heading if heading else math.inf
                for index, start, heading in zip(cell, origin, direction, strict=True)
            ]
            reached = min(exits)
            if keys := self._cells.get((cell[0], cell[1])):
                yield keys, reached
            axis = exits.index(reached)
            cell[axis] += 1 if direction[axis] > 0 else -1

    def _span(self, bounds: Bounds) -> tuple[range, range]:
        left, top, right, bottom = (math.floor(edge / self._size) for edge in bounds)
        return range(left, right + 1), range(top, bottom + 1)


def _count(span: tuple[range, range]) -> int:
    return (span[0].stop - span[0].start) * (span[1].stop - span[1].start)
