"""The walls of tile layers."""

import re
from collections.abc import Iterable, Iterator

from gamefeatures_tiled import cells, model
from gamefeatures_tiled.loading import Layer, TiledMap
from gamefeatures_tiled.merging import Run, merged
from gamefeatures_tiled.outlines import Outline, Wall, outline_of
from gamefeatures_tiled.placement import onto_cell
from gamefeatures_tiled.properties import solidity
from gamefeatures_tiled.tilesets import Tile
from gamefeatures_topdown import Chunk, Collider

_OPEN, _FULL, _SHAPED = range(3)


def tile_outlines(tiled: TiledMap, tile: Tile) -> list[Outline]:
    """Return a tile's collision shapes. A point marks a spot, and stops nothing."""
    outlines = map(outline_of, tiled.objects.collision_shapes(tile))
    found = [outline for outline in outlines if outline.kind != "point"]
    tiled.limits.corners.take(sum(len(each.points) for each in found), tile.place)
    return found


def counted(tiled: TiledMap, walls: Iterable[Wall], place: str) -> Iterator[Wall]:
    for wall in walls:
        tiled.limits.actors.take(1, place)
        tiled.limits.corners.take(len(wall.collider.points), place)
        yield wall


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
    parts: dict[int, list[Wall]] = {}

    def kind_of(gid: int) -> int:
        if (number := gid & model.ID_BITS) not in blocking:
            return _OPEN
        if gid not in parts:
            transform = onto_cell(layer.tiles[number], gid, tiled.cell_size)
            parts[gid] = [w for each in blocking[number] for w in each.through(transform).walls()]
        return _FULL if parts[gid] in ([], whole) else _SHAPED

    runs: list[Run] = []
    for chunk in layer.chunks:
        kinds, gids = cells.marks(chunk, kind_of), cells.gids(chunk)
        for found in re.finditer(b"%c" % _SHAPED, kinds):
            row, column = divmod(found.start(), chunk.columns)
            x, y = left + (chunk.column + column) * width, top + (chunk.row + row) * height
            for (dx, dy), collider in parts[gids[found.start()]]:
                yield Wall((x + dx, y + dy), collider)
        for run in _full_runs(chunk, kinds):
            tiled.limits.runs.take(1, layer.place)
            runs.append(run)
    for column, row, columns, rows in merged(runs):
        centre = left + (column + columns / 2) * width, top + (row + rows / 2) * height
        yield Wall(centre, Collider("wall", size=(columns * width, rows * height)))


def _full_runs(chunk: Chunk, kinds: bytes) -> Iterator[Run]:
    for found in re.finditer(b"%c+" % _FULL, kinds):
        start, end = found.span()
        while start < end:
            row, column = divmod(start, chunk.columns)
            length = min(end - start, chunk.columns - column)
            yield chunk.row + row, chunk.column + column, chunk.column + column + length
            start += length
