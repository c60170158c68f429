"""Angles that come out alike on every system.

`math.sin` and its kin come from the system's C library, and those of Linux and Windows differ in
the last digit for three angles in a hundred. Arithmetic and `math.sqrt` never do.
"""

import math

from gamefeatures_topdown.shapes import Vec

_QUARTER = math.pi / 2
# The terms of each Taylor series that still show in a float, from the smallest.
_COS = [(-1) ** n / math.factorial(2 * n) for n in reversed(range(9))]
_SIN = [(-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(9))]
_ATAN = [(-1) ** n / (2 * n + 1) for n in reversed(range(11))]


def unit_at(angle: float) -> Vec:
    """Return the cosine and sine of an angle in radians, with the same digits on every system."""
    rest = math.remainder(angle, _QUARTER)
    x, y = _series(_COS, rest), rest * _series(_SIN, rest)
    return ((x, y), (0.0 - y, x), (-x, 0.0 - y), (y, -x))[round((angle - rest) / _QUARTER) % 4]


def angle_of(vector: Vec) -> float:
    """Return `math.atan2(y, x)`, with the same digits on every system."""
    x, y = vector
    slope = min(abs(x), abs(y)) / (max(abs(x), abs(y)) or 1)
    for _ in range(2):  # Each halves the angle, so that the series is short.
        slope /= 1 + math.sqrt(1 + slope * slope)
    angle = _QUARTER / 2 if abs(x) == abs(y) != 0 else 4 * slope * _series(_ATAN, slope)
    angle = _QUARTER - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


def _series(terms: list[float], x: float) -> float:
    total, square = 0.0, x * x
    for term in terms:
        total = total * square + term
    return total
