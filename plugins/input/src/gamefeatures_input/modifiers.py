"""Modifiers reshape a key's value. A plain key that is down has the value (1, 0)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from gamefeatures import DataError

Value = tuple[float, float]


@dataclass(frozen=True)
class DeadZone:
    """A modifier that ignores a small push of a stick, and stretches the rest to 0 to 1."""

    dead_zone: float
    """The length up to which a push counts as none. It is at least 0, and below 1."""

    def __post_init__(self) -> None:
        if not 0 <= self.dead_zone < 1:
            raise DataError(f"`dead_zone` is from 0 up to 1, not {self.dead_zone}.")


@dataclass(frozen=True)
class Scale:
    """A modifier that multiplies by one factor, or by one for each of x and y."""

    scale: float | Value
    """The factor, or a pair of factors for x and y. A negative one reverses the direction."""

    def __post_init__(self) -> None:
        if not all(abs(factor) <= 1e6 for factor in self._factors):
            raise DataError(f"`scale` is from -1e6 to 1e6, not {self.scale}.")

    @property
    def _factors(self) -> Value:
        return (self.scale, self.scale) if isinstance(self.scale, int | float) else self.scale


Modifier = Literal["negate", "swap"] | DeadZone | Scale


def modified(value: Value, modifiers: Iterable[Modifier]) -> Value:
    x, y = value
    for modifier in modifiers:
        match modifier:
            case "negate":
                x, y = -x, -y
            case "swap":
                x, y = y, x
            case Scale():
                x, y = x * modifier._factors[0], y * modifier._factors[1]
            case DeadZone(zone):
                length = math.hypot(x, y)
                kept = (min(length, 1) - zone) / (1 - zone) / length if length > zone else 0.0
                x, y = x * kept, y * kept
            case _:
                raise DataError(f'A modifier is "negate", "swap", DeadZone or Scale: {modifier!r}.')
    return x, y
