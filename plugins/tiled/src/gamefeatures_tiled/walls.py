"""The walls of tile layers, and a spot that is clear of a map's walls."""

import math
from collections.abc import Iterable, Iterator

from gamefeatures_tiled.loading import Bounds, Layer, TiledMap
from gamefeatures_tiled.outlines import Outline, Wall, outline_of
from gamefeatures_tiled.placement import onto_cell
from gamefeatures_tiled.properties import solidity
from gamefeatures_tiled.tilesets import Tile
from gamefeatures_topdown import Circle, Collider, Grid, Vec

_ELBOW_ROOM = 16.0
_SEARCH_RINGS = 32


def tile_outlines(tiled: TiledMap, tile: Tile) -> list[Outline]:
    """Return a tile's collision shapes. A point marks a spot, and stops nothing."""
    outlines = map(outline_of, tiled.objects.collision_shapes(tile))
    return [outline for outline in outlines if outline.kind != "point"]


def layer_walls(tiled: TiledMap, layer: Layer) -> Iterator[Wall]:
    if layer.style.solid is False:
        return
    blocking: dict[int, list[Outline]] = {}
    for number, tile in layer.tiles.items():
        solid = solidity(tile.properties, tile.place, layer.style.solid)
        if solid is not False and ((outlines := tile_outlines(tiled, tile)) or solid):
            blocking[number] = outlines
    if not blocking:
        return
    (width, height), (left, top) = tiled.cell_size, layer.style.offset
    whole = [Wall((width / 2, height / 2), Collider("wall", size=(width, height)))]
    # None stands for a cell that is filled, and so can be merged with its neighbours.
    by_look: dict[tuple[int, ...], list[Wall] | None] = {}
    filled = []
    for cell in (cell for chunk in layer.chunks for cell in chunk.cells()):
        if cell.tile not in blocking:
            continue
        if (look := cell[2:]) not in by_look:
            transform = onto_cell(layer.tiles[cell.tile], cell, tiled.cell_size)
            walls = [w for each in blocking[cell.tile] for w in each.through(transform).walls()]
            by_look[look] = None if walls in ([], whole) else walls
        if (parts := by_look[look]) is None:
            filled.append((cell.row, cell.column))
        for (x, y), collider in parts or ():
            yield Wall((left + cell.column * width + x, top + cell.row * height + y), collider)
    for column, row, columns, rows in _merged(filled):
        centre = left + (column + columns / 2) * width, top + (row + rows / 2) * height
        yield Wall(centre, Collider("wall", size=(columns * width, rows * height)))


def _merged(filled: list[tuple[int, int]]) -> Iterator[tuple[int, int, int, int]]:
    """Cover cells with rectangles, each as wide and then as tall as it can be."""
    remaining = set(filled)
    for row, column in sorted(filled):
        if (row, column) not in remaining:
            continue
        columns = 1
        while (row, column + columns) in remaining:
            columns += 1
        rows = 0
        while remaining.issuperset(run := [(row + rows, column + n) for n in range(columns)]):
            remaining.difference_update(run)
            rows += 1
        yield column, row, columns, rows


def free_spot(walls: Iterable[Wall], bounds: Bounds, cell_size: Vec) -> Vec:
    """Return a spot near the middle with room for a pawn, or else the roomiest that was tried."""
    grid = Grid(cell_size=4 * max(*cell_size, _ELBOW_ROOM))
    for key, (position, collider) in enumerate(walls):
        grid.put(key, collider.shape_at(position))
    best, most = ((bounds[0] + bounds[2]) / 2, (bounds[1] + bounds[3]) / 2), 0.0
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
