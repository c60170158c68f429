"""The one movement function. It is pure, so a server, prediction and replays can share it."""

import math
from typing import NamedTuple, Protocol

from gamefeatures import GameFeaturesError
from gamefeatures_topdown.shapes import Bounds, Shape, Vec

_TOLERANCE = 1e-6
_MOST_PUSHES = 4
_MOST_RADII = 10_000


class Body(NamedTuple):
    """A round thing that moves."""

    position: Vec
    """Its centre, in the world's coordinates."""
    radius: float
    """Its radius, in units of the world. With 0, it passes through walls."""


class Move(NamedTuple):
    """How a body tries to move in one tick."""

    direction: Vec
    """The way to go. A length above 1 counts as 1, so diagonals are no faster."""
    speed: float
    """The units a second at which a direction of length 1 moves the body."""
    dt: float
    """The length of the tick, in seconds."""


class Walls(Protocol):
    """The shapes that stop a body: `world[Space].walls`."""

    revision: int
    """Changes whenever a wall comes, moves or goes."""

    def near(self, bounds: Bounds) -> list[Shape]:
        """Return every wall that may touch a rectangle: its left, top, right and bottom."""


def step(body: Body, move: Move, walls: Walls) -> Body:
    """Return where a body ends up. It slides along walls, and no speed takes it through one."""
    start, radius = body
    return Body(slide(start, radius, *move, walls), radius)


def slide(start: Vec, radius: float, direction: Vec, speed: float, dt: float, walls: Walls) -> Vec:
    """Do the work of `step`, on the plain values of a Body and a Move."""
    (x, y), (dx, dy) = start, direction
    size = math.hypot(dx, dy)
    scale = speed * dt / size if size > 1.0 else speed * dt
    dx, dy = dx * scale, dy * scale
    if not (length := math.hypot(dx, dy)):
        return start
    reach = 2 * radius + length
    nearby = walls.near((x - reach, y - reach, x + reach, y + reach))
    if not (nearby and radius):
        return x + dx, y + dy
    if length > _MOST_RADII * radius:
        raise GameFeaturesError(
            f"A step of {length:g} is more than the limit of {_MOST_RADII:,} times the body's "
            f"radius, {radius:g}. Lower the speed, or set the position."
        )
    # No part of the way is longer than half the radius, so the centre never crosses an outline.
    parts = math.ceil(2 * length / radius)
    for _ in range(parts):
        freed = _pushed_out((x + dx / parts, y + dy / parts), radius, nearby)
        if freed is None and _pushed_out((x, y), radius, nearby) is None:
            freed = x + dx / parts, y + dy / parts  # Walls appeared around it: let it walk out.
        if freed is None:
            break
        x, y = freed
    return x, y


def _pushed_out(point: Vec, radius: float, walls: list[Shape]) -> Vec | None:
    """Return the point moved clear of every wall, or None if it is wedged."""
    for _ in range(_MOST_PUSHES + 1):
        (x, y), close = point, []
        for wall in walls:
            left, top, right, bottom = wall.bounds
            if left - radius < x < right + radius and top - radius < y < bottom + radius:
                close.append(wall.clearance(point))
        if not close:
            return point
        # The deepest first: then the seam between two flush walls does not catch.
        distance, (nx, ny) = min(close)
        if (depth := radius - distance) <= _TOLERANCE:
            return point
        point = x + nx * depth, y + ny * depth
    return None
