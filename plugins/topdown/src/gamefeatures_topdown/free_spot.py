"""Somewhere to stand, on a map that is not in a world yet."""

import math
from collections.abc import Iterable, Iterator

from gamefeatures_topdown.grid import Grid
from gamefeatures_topdown.shapes import Bounds, Circle, Polygon, Shape, Vec

_ELBOW_ROOM = 16.0
_SEARCH_RINGS = 32
_MOST_CORNERS_TESTED = 1_000_000


def clear_spot(walls: Iterable[Shape], bounds: Bounds, cell_size: Vec) -> Vec:
    """Return a spot near the middle of `bounds` with room for a pawn, or the roomiest it tried.

    A map reader gives it as its map's `free_spot`. It tries the middles and edges of cells.
    """
    grid = Grid(cell_size=4 * max(*cell_size, _ELBOW_ROOM))
    for key, wall in enumerate(walls):
        grid.put(key, wall)
    best, most, work = ((bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2), 0.0, 0
    for spot in _spots(best, bounds, cell_size):
        nearby = grid.near(Circle(spot, _ELBOW_ROOM).bounds)
        room = _ELBOW_ROOM
        for shape in nearby:
            if (room := min(room, shape.clearance(spot)[0])) <= most:
                break
        if room >= _ELBOW_ROOM:
            return spot
        if room > most:
            best, most = spot, room
        work += sum(len(each.points) if isinstance(each, Polygon) else 1 for each in nearby)
        if work > _MOST_CORNERS_TESTED:
            break
    return best


def _spots(middle: Vec, bounds: Bounds, cell_size: Vec) -> Iterator[Vec]:
    """Yield spots from the middle outwards: each half cell, then a sample of a large map."""
    yield middle
    left, top, right, bottom = bounds
    width, height = cell_size
    x, y = (middle[0] // width + 0.5) * width, (middle[1] // height + 0.5) * height
    reach = max((right - left) / width, (bottom - top) / height) / 2 + 1
    for stride in (0.5, math.ceil(reach / _SEARCH_RINGS)):
        for ring in range(min(_SEARCH_RINGS, math.ceil(reach / stride)) + 1):
            for along in sorted(range(-ring, ring + 1), key=abs):
                for i, j in ((along, -ring), (along, ring), (-ring, along), (ring, along)):
                    spot = x + i * stride * width, y + j * stride * height
                    if left < spot[0] < right and top < spot[1] < bottom:
                        yield spot
        if reach <= stride * _SEARCH_RINGS:
            return
