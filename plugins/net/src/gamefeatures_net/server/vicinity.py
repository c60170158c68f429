"""What is near a camera, at a cost that does not depend on what is far from it."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping
from itertools import compress, product, repeat
from typing import NamedTuple

Position = tuple[float, ...]
_Square = tuple[int, float, float]
"""How many numbers the positions have, a column and a row."""


class _Around(NamedTuple):
    """What is in nine squares. The lists go from its centre outwards."""

    everything: frozenset[int]
    centre: Position
    radii: list[float]
    keys: list[int]
    positions: list[Position]


class Vicinity:
    """Numbered positions, sorted into squares as wide as the reach."""

    def __init__(self, positions: Mapping[int, Position], reach: float) -> None:
        self.reach, self._positions = float(reach), positions
        self._width = max(1.0, self.reach)
        self._squares: dict[_Square, list[int]] = {}
        self._around: dict[_Square, _Around] = {}
        for key, position in positions.items():
            self._squares.setdefault(self._square(position), []).append(key)

    def near(self, camera: Position) -> frozenset[int]:
        """Return those within reach, and those that have too few or too many numbers to tell."""
        if (square := self._square(camera)) not in self._around:
            self._around[square] = self._gather(square)
        everything, centre, radii, keys, positions = self._around[square]
        # Those well within this radius are in reach from any side. In a small arena, all are.
        sure = bisect_left(radii, 0.999 * self.reach - math.dist(centre, camera))
        if sure == len(radii):
            return everything
        distances = map(math.dist, positions[sure:], repeat(camera))
        far = [*compress(keys[sure:], map(self.reach.__lt__, distances))]
        return everything.difference(far) if far else everything

    def _gather(self, square: _Square) -> _Around:
        size, x, y = square
        around = {*product([size], (x - 1, x, x + 1), (y - 1, y, y + 1))}
        found = {key: self._positions[key] for at in around for key in self._squares.get(at, ())}
        unlike = [key for at, held in self._squares.items() if at[0] != size for key in held]
        spans = zip(*found.values(), strict=True)
        centre = tuple([(min(each) + max(each)) / 2 for each in spans]) or (0.0,) * size
        radii = {key: math.dist(position, centre) for key, position in found.items()}
        keys = sorted(found, key=radii.__getitem__)
        positions = [found[key] for key in keys]
        return _Around(frozenset((*keys, *unlike)), centre, sorted(radii.values()), keys, positions)

    def _square(self, position: Position) -> _Square:
        size, width = len(position), self._width
        return size, size and position[0] // width, size > 1 and position[1] // width
