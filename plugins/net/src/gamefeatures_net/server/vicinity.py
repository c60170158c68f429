"""What is near a camera, at a cost that does not depend on what is far from it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import compress, product, repeat

Position = tuple[float, ...]
_Square = tuple[int, float, float]
"""How many numbers the positions have, a column and a row."""


class Vicinity:
    """Numbered positions, sorted into squares as wide as the reach."""

    def __init__(self, positions: Mapping[int, Position], reach: float) -> None:
        self.reach, self._positions = float(reach), positions
        self._squares: dict[_Square, list[int]] = {}
        self._around: dict[_Square, tuple[list[int], list[Position], list[int]]] = {}
        for key, position in positions.items():
            self._squares.setdefault(self._square(position), []).append(key)

    def near(self, camera: Position) -> list[int]:
        """Return those within reach, and those that have too few or too many numbers to tell."""
        if (square := self._square(camera)) not in self._around:
            size, x, y = square
            around = {*product([size], (x - 1, x, x + 1), (y - 1, y, y + 1))}
            keys = [key for each in around for key in self._squares.get(each, ())]
            unlike = [key for at, held in self._squares.items() if at[0] != size for key in held]
            self._around[square] = keys, [self._positions[key] for key in keys], unlike
        keys, positions, unlike = self._around[square]
        distances = map(math.dist, positions, repeat(camera))
        return [*compress(keys, map(self.reach.__ge__, distances)), *unlike]

    def _square(self, position: Position) -> _Square:
        width, (x, y, *_) = max(1.0, self.reach), (*position, 0, 0)
        return len(position), x // width, y // width
