"""Finds what is within reach of a point, at a cost that does not grow with the world."""

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Generic, TypeVar

T = TypeVar("T")

Bounds = tuple[float, float, float, float]
Point = tuple[float, float]

# What covers more cells than this is checked for every point instead.
_MOST_CELLS = 64


def distance_to(bounds: Bounds, point: Point) -> float:
    (left, top, right, bottom), (x, y) = bounds, point
    return math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))


class Regions(Generic[T]):
    """A spatial index of things, each with its bounds and the distance at which it is in reach."""

    def __init__(self, regions: Sequence[tuple[T, Bounds, float]]) -> None:
        widths = [right - left + 2 * reach for _, (left, _, right, _), reach in regions]
        self._size = max(1.0, min(statistics.median(widths or [1.0]), 1e12))
        self._cells: dict[tuple[int, int], list[tuple[T, Bounds, float]]] = {}
        self._everywhere: list[tuple[T, Bounds, float]] = []
        for region in regions:
            _, (left, top, right, bottom), reach = region
            width, height = (right - left + 2 * reach), (bottom - top + 2 * reach)
            if (width / self._size + 2) * (height / self._size + 2) > _MOST_CELLS:
                self._everywhere.append(region)
                continue
            (x, y), (last_x, last_y) = map(
                self._cell, [(left - reach, top - reach), (right + reach, bottom + reach)]
            )
            for cell in product(range(x, last_x + 1), range(y, last_y + 1)):
                self._cells.setdefault(cell, []).append(region)

    def reached_from(self, point: Point) -> Iterator[tuple[T, float]]:
        """Yield each thing in reach, with its distance."""
        for thing, bounds, reach in (*self._cells.get(self._cell(point), ()), *self._everywhere):
            if (distance := distance_to(bounds, point)) <= reach:
                yield thing, distance

    def _cell(self, point: Point) -> tuple[int, int]:
        return math.floor(point[0] / self._size), math.floor(point[1] / self._size)
