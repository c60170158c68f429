"""The geometry of objects: their outlines, and the colliders that fill them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from gamefeatures_tiled import model
from gamefeatures_topdown import Collider, Vec, unit

LINE_WIDTH = 2.0
_CORNER_STEPS = 4

Transform = Callable[[Vec], Vec]


class Wall(NamedTuple):
    """A collider and its position."""

    position: Vec
    collider: Collider


class Outline(NamedTuple):
    """The shape of an object, as points."""

    kind: Literal["area", "ellipse", "line", "point"]
    points: tuple[Vec, ...]

    def through(self, transform: Transform) -> Outline:
        # Rounding keeps a box that was turned by a right angle a box.
        moved = map(transform, self.points)
        return Outline(self.kind, tuple((round(x, 6), round(y, 6)) for x, y in moved))

    def box(self) -> tuple[Vec, Vec]:
        """Return the centre and size of the upright box around it."""
        xs, ys = zip(*self.points, strict=True)
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        return ((left + right) / 2, (top + bottom) / 2), (right - left, bottom - top)

    def shape(self) -> dict[str, Any]:
        """Return its `size`, with a `radius` or `points` around its centre unless it is a box."""
        centre, size = self.box()
        if not any(size):
            return {}
        points = [(x - centre[0], y - centre[1]) for x, y in self.points]
        if self.kind == "ellipse":
            reaches = [math.hypot(*point) for point in points]
            if max(reaches) - min(reaches) < 1e-4:
                radius = round(reaches[0], 4)
                return {"size": [2 * radius, 2 * radius], "radius": radius}
        if self.kind == "area" and self._is_box():
            return {"size": list(size)}
        return {"size": list(size), "points": [list(point) for point in points]}

    def footprint(self) -> dict[str, Any]:
        """Return the `radius` or the `points` of the ground that it covers, unless it is a box."""
        shape = self.shape()
        if self.kind == "line" and shape:
            # Out along one side of the line, and back along the other.
            strips = [_strip(start, end).points for start, end in pairwise(shape["points"])]
            out = [corner for strip in strips for corner in strip[:2]]
            back = [corner for strip in reversed(strips) for corner in strip[2:]]
            return {"points": out + back}
        return {key: value for key, value in shape.items() if key != "size"}

    def walls(self) -> Iterator[Wall]:
        """Yield one wall, one for each part of a line, or none if it has no extent."""
        if self.kind == "line":
            for start, end in pairwise(self.points):
                yield from _strip(start, end).walls()
            return
        (centre, size), shape = self.box(), self.shape()
        if "radius" in shape:
            yield Wall(centre, Collider("wall", radius=shape["radius"]))
        elif not all(size):
            return
        elif "points" in shape:
            yield Wall(centre, Collider("wall", points=tuple(map(tuple, shape["points"]))))
        else:
            yield Wall(centre, Collider("wall", size=size))

    def _is_box(self) -> bool:
        edges = pairwise((*self.points, self.points[0]))
        return len(self.points) == 4 and all(a[0] == b[0] or a[1] == b[1] for a, b in edges)


def outline_of(item: model.Object) -> Outline:
    """Return an object's outline, where it lies in its layer or tile."""
    width, height = item.width, item.height
    if corners := item.polygon or item.polyline:
        points = tuple((point.x, point.y) for point in corners)
        outline = Outline("area" if len(item.polygon) > 2 else "line", points)
    elif item.point or not (width or height):
        outline = Outline("point", ((0.0, 0.0),))
    elif not (width and height):
        outline = Outline("line", ((0.0, 0.0), (width, height)))
    elif item.ellipse:
        outline = Outline("ellipse", _rounded(width, height, width / 2, height / 2))
    elif item.capsule:
        radius = min(width, height) / 2
        outline = Outline("ellipse", _rounded(width, height, radius, radius))
    else:
        outline = rectangle((width, height))
    return outline.through(placing(item))


def rectangle(size: Vec) -> Outline:
    return Outline("area", ((0.0, 0.0), (size[0], 0.0), size, (0.0, size[1])))


def placing(item: model.Object) -> Transform:
    """Return what takes a point from an object's own frame to its layer. It turns about x, y."""
    cos, sin = math.cos(math.radians(item.rotation)), math.sin(math.radians(item.rotation))
    return lambda p: (item.x + p[0] * cos - p[1] * sin, item.y + p[0] * sin + p[1] * cos)


def shifting(offset: Vec) -> Transform:
    return lambda point: (point[0] + offset[0], point[1] + offset[1])


def _rounded(width: float, height: float, rx: float, ry: float) -> tuple[Vec, ...]:
    centres = ((width - rx, height - ry), (rx, height - ry), (rx, ry), (width - rx, ry))
    points = []
    for quarter, (x, y) in enumerate(centres):
        for step in range(_CORNER_STEPS + 1):
            angle = (quarter + step / _CORNER_STEPS) * math.pi / 2
            points.append((round(x + rx * math.cos(angle), 9), round(y + ry * math.sin(angle), 9)))
    return tuple(dict.fromkeys(points))


def _strip(start: Vec, end: Vec) -> Outline:
    x, y = unit((end[0] - start[0], end[1] - start[1]))
    dx, dy = -y * LINE_WIDTH / 2, x * LINE_WIDTH / 2
    corners = ((start, 1), (end, 1), (end, -1), (start, -1))
    return Outline("area", tuple((p[0] + side * dx, p[1] + side * dy) for p, side in corners))
