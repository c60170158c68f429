"""Shapes in the plane, and the questions that collision asks of them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

Vec = tuple[float, float]
"""A point, direction or size in the plane: x and y."""

Bounds = tuple[float, float, float, float]
"""Left, top, right, bottom."""


class Circle(NamedTuple):
    """A round shape, as `Collider.shape_at` gives it."""

    centre: Vec
    """Its centre, in the world's coordinates."""
    radius: float
    """Its radius, in units of the world."""

    @property
    def bounds(self) -> Bounds:
        """Left, top, right and bottom of the upright box around it."""
        (x, y), r = self.centre, self.radius
        return x - r, y - r, x + r, y + r

    @property
    def _work(self) -> int:
        """How many boxes can be tested in the time that this takes."""
        return 2

    def clearance(self, point: Vec) -> tuple[float, Vec]:
        """Return the distance from the outline, negative inside, and the way out."""
        distance = math.dist(point, self.centre)
        return distance - self.radius, _towards(self.centre, point, distance)

    def _ray(self, origin: Vec, direction: Vec) -> float | None:
        """Return how far a ray with a unit direction goes before it hits. From inside, zero."""
        dx, dy = self.centre[0] - origin[0], self.centre[1] - origin[1]
        along = dx * direction[0] + dy * direction[1]
        outside = dx * dx + dy * dy - self.radius**2
        if outside <= 0:
            return 0.0
        reach = along * along - outside
        return along - math.sqrt(reach) if along > 0 and reach >= 0 else None

    def _blocks(self, start: Vec, end: Vec, radius: float) -> bool:
        """Return whether a round body would meet the shape on its way from `start` to `end`."""
        return _distance_to(start, end, self.centre) < self.radius + radius


@dataclass(frozen=True)
class Polygon:
    """Any simple polygon, convex or not, as `Collider.shape_at` gives it."""

    points: tuple[Vec, ...]
    """Its corners in order, in the world's coordinates."""

    @cached_property
    def bounds(self) -> Bounds:
        """Left, top, right and bottom of the upright box around it."""
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    @cached_property
    def _work(self) -> int:
        return 4 * len(self.points)

    def _edges(self) -> Iterator[tuple[Vec, Vec]]:
        return zip(self.points, self.points[1:] + self.points[:1], strict=True)

    def _contains(self, point: Vec) -> bool:
        x, y = point
        crossings = sum(
            (ay > y) != (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay)
            for (ax, ay), (bx, by) in self._edges()
        )
        return crossings % 2 == 1

    def clearance(self, point: Vec) -> tuple[float, Vec]:
        """Return the distance from the outline, negative inside, and the way out."""
        candidates = (_nearest_on(a, b, point) for a, b in self._edges())
        distance, nearest = min((math.dist(each, point), each) for each in candidates)
        if self._contains(point):
            return -distance, _towards(point, nearest, distance)
        return distance, _towards(nearest, point, distance)

    def _ray(self, origin: Vec, direction: Vec) -> float | None:
        """Return how far a ray with a unit direction goes before it hits. From inside, zero."""
        if self._contains(origin):
            return 0.0
        hits = (_ray_to_edge(origin, direction, a, b) for a, b in self._edges())
        return min((hit for hit in hits if hit is not None), default=None)

    def _blocks(self, start: Vec, end: Vec, radius: float) -> bool:
        """Return whether a round body would meet the shape on its way from `start` to `end`."""
        left, top, right, bottom = self.bounds
        length = math.dist(start, end)
        heading = _towards(start, end, length)
        around = left - radius, top - radius, right + radius, bottom + radius
        if (entry := _ray_to_box(start, heading, around)) is None or entry > length:
            return False
        hit = self._ray(start, heading)
        return (
            (hit is not None and hit <= length)
            or min(self.clearance(start)[0], self.clearance(end)[0]) < radius
            or any(_distance_to(start, end, corner) < radius for corner in self.points)
        )


class Box(Polygon):
    """An upright rectangle. Most walls are one, and it answers several times as fast."""

    _work = 1

    def clearance(self, point: Vec) -> tuple[float, Vec]:
        (x, y), (left, top, right, bottom) = point, self.bounds
        dx = x - left if x < left else x - right if x > right else 0.0
        dy = y - top if y < top else y - bottom if y > bottom else 0.0
        if distance := math.hypot(dx, dy):
            return distance, (dx / distance, dy / distance)
        return max(
            (left - x, (-1.0, 0.0)),
            (x - right, (1.0, 0.0)),
            (top - y, (0.0, -1.0)),
            (y - bottom, (0.0, 1.0)),
        )

    def _ray(self, origin: Vec, direction: Vec) -> float | None:
        return _ray_to_box(origin, direction, self.bounds)

    def _blocks(self, start: Vec, end: Vec, radius: float) -> bool:
        (ax, ay), (bx, by), (left, top, right, bottom) = start, end, self.bounds
        x1, x2 = (ax, bx) if ax < bx else (bx, ax)
        y1, y2 = (ay, by) if ay < by else (by, ay)
        dx = left - x2 if x2 < left else x1 - right if x1 > right else 0.0
        dy = top - y2 if y2 < top else y1 - bottom if y1 > bottom else 0.0
        if (dx or dy) and math.hypot(dx, dy) >= radius:
            return False
        # The box around the way is too near. That settles it, unless the way is a diagonal.
        if ax == bx or ay == by or (left <= bx <= right and top <= by <= bottom):
            return True
        return super()._blocks(start, end, radius)


Shape = Circle | Polygon


def box(centre: Vec, size: Vec) -> Polygon:
    (x, y), w, h = centre, size[0] / 2, size[1] / 2
    return Box(((x - w, y - h), (x + w, y - h), (x + w, y + h), (x - w, y + h)))


def overlap(one: Shape, other: Shape) -> bool:
    """Return whether two shapes share any area. Circles that only touch do not."""
    if isinstance(one, Circle):
        if isinstance(other, Circle):
            return math.dist(one.centre, other.centre) < one.radius + other.radius
        return other.clearance(one.centre)[0] < one.radius
    if isinstance(other, Circle):
        return overlap(other, one)
    if one._contains(other.points[0]) or other._contains(one.points[0]):
        return True
    for a, b in one._edges():
        hit = other._ray(a, _towards(a, b, length := math.dist(a, b)))
        if hit is not None and hit < length:
            return True
    return False


def unit(vector: Vec) -> Vec:
    """Return a vector of length 1 in the same direction, or (0, 0) for none."""
    length = math.hypot(*vector)
    return (vector[0] / length, vector[1] / length) if length else (0.0, 0.0)


def _towards(start: Vec, end: Vec, distance: float) -> Vec:
    if not distance:
        return 1.0, 0.0
    return (end[0] - start[0]) / distance, (end[1] - start[1]) / distance


def _nearest_on(a: Vec, b: Vec, point: Vec) -> Vec:
    dx, dy = b[0] - a[0], b[1] - a[1]
    squared = dx * dx + dy * dy
    along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / squared if squared else 0.0
    along = min(1.0, max(0.0, along))
    return a[0] + dx * along, a[1] + dy * along


def _distance_to(a: Vec, b: Vec, point: Vec) -> float:
    return math.dist(_nearest_on(a, b, point), point)


def _ray_to_box(origin: Vec, direction: Vec, bounds: Bounds) -> float | None:
    entry, leave = 0.0, math.inf
    for axis in (0, 1):
        low, high = bounds[axis] - origin[axis], bounds[axis + 2] - origin[axis]
        if heading := direction[axis]:
            near, far = (
                (low / heading, high / heading) if heading > 0 else (high / heading, low / heading)
            )
            entry, leave = near if near > entry else entry, far if far < leave else leave
        elif low > 0 or high < 0:
            return None
    return entry if entry <= leave else None


def _ray_to_edge(origin: Vec, direction: Vec, a: Vec, b: Vec) -> float | None:
    ex, ey, ox, oy = b[0] - a[0], b[1] - a[1], a[0] - origin[0], a[1] - origin[1]
    cross = direction[0] * ey - direction[1] * ex
    if not cross:
        return None
    distance, along = (ox * ey - oy * ex) / cross, (ox * direction[1] - oy * direction[0]) / cross
    return distance if distance >= 0 and 0 <= along <= 1 else None
