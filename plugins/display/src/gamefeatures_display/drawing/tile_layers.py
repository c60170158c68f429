"""Tile layers, baked into squares so that a frame needs few blits."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import pygame

from gamefeatures import Actor
from gamefeatures_display.drawing.cache import Cache
from gamefeatures_display.drawing.pictures import Pictures, Transform, frame_at, pixels_in
from gamefeatures_display.drawing.theme import palette
from gamefeatures_display.drawing.view import View
from gamefeatures_topdown import Cell, Tile, TileLayer, position_of

Bounds = tuple[float, float, float, float]

SQUARE = 256
_MOST_PIXELS = 16_000_000


class LayerSnapshot:
    """One tile layer, as it was when this was made. A layer that changes gets a new one."""

    def __init__(self, actor: Actor, layer: TileLayer) -> None:
        self.state = self.state_of(actor, layer)
        self.layer, self.corner = layer, position_of(actor)
        self.tiles = {tile.id: tile for tile in layer.tiles}
        self.animated = any(tile.frames for tile in layer.tiles)
        width, height = layer.cell_size
        overhangs = (
            max(tile.size) - min(width, height) + max(map(abs, tile.offset)) for tile in layer.tiles
        )
        self.overhang = max([0.0, *overhangs])
        (x, y), chunks = self.corner, layer.chunks
        self.bounds = (
            x + width * min((c.column for c in chunks), default=0) - self.overhang,
            y + height * min((c.row for c in chunks), default=0) - self.overhang,
            x + width * max((c.column + c.columns for c in chunks), default=0) + self.overhang,
            y + height * max((c.row + c.rows for c in chunks), default=0) + self.overhang,
        )

    @staticmethod
    def state_of(actor: Actor, layer: TileLayer) -> tuple[object, ...]:
        return actor.position, layer.chunks, layer.tiles, layer.opacity, layer.tint, layer.cell_size

    def cells_in(self, bounds: Bounds) -> list[tuple[Cell, Tile]]:
        """Return the cells that may show within some bounds, in their order of drawing."""
        (x, y), (width, height), extra = self.corner, self.layer.cell_size, self.overhang
        columns = range(
            math.floor((bounds[0] - x - extra) / width), math.ceil((bounds[2] - x + extra) / width)
        )
        rows = range(
            math.floor((bounds[1] - y - extra) / height),
            math.ceil((bounds[3] - y + extra) / height),
        )
        cells = [cell for chunk in self.layer.chunks for cell in chunk.cells(columns, rows)]
        across, down = self.layer.direction
        cells.sort(key=lambda cell: (cell.row * down, cell.column * across))
        return [(cell, self.tiles[cell.tile]) for cell in cells if cell.tile in self.tiles]


class TilePainter:
    """The painter of tile layers, with its cache of baked squares."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._squares: Cache[pygame.Surface] = Cache(_MOST_PIXELS, pixels_in)

    def draw(
        self,
        surface: pygame.Surface,
        view: View,
        run: list[LayerSnapshot],
        first: bool,
        time: float,
    ) -> None:
        """Draw layers that scroll as one, of which only the last may have animated tiles.

        The `first` run of a frame covers the whole window, and so needs no blending.
        """
        x, y = view.origin_for(run[0].layer.parallax)
        side, zoom, blits = round(SQUARE * view.zoom), view.zoom, []
        for row in range(-y // side, (surface.height - y - 1) // side + 1):
            top = row * SQUARE
            across = [s for s in run if s.bounds[1] < top + SQUARE and s.bounds[3] > top]
            for column in range(-x // side, (surface.width - x - 1) // side + 1):
                left = column * SQUARE
                here = tuple(
                    s for s in across if s.bounds[0] < left + SQUARE and s.bounds[2] > left
                )
                place = x + column * side, y + row * side
                if here:
                    key = here, column, row, zoom, first, self._pictures.generation
                    bake = partial(self._bake, here, left, top, zoom, first)
                    blits.append((self._squares.get(key, bake), place))
                elif first:
                    surface.fill(palette.shadow, surface.get_rect().clip(*place, side, side))
        surface.fblits(blits)
        if run[-1].animated:
            seen = -x / zoom, -y / zoom, (surface.width - x) / zoom, (surface.height - y) / zoom
            surface.fblits(list(self._tiles(run[-1], seen, zoom, (x, y), time)))

    def _bake(
        self, snapshots: tuple[LayerSnapshot, ...], left: int, top: int, zoom: float, first: bool
    ) -> pygame.Surface:
        size = (round(SQUARE * zoom),) * 2
        square = pygame.Surface(size).convert() if first else pygame.Surface(size, pygame.SRCALPHA)
        square.fill(palette.shadow if first else (0, 0, 0, 0))
        bounds, origin = (
            (left, top, left + SQUARE, top + SQUARE),
            (round(-left * zoom), round(-top * zoom)),
        )
        for snapshot in snapshots:
            square.fblits(list(self._tiles(snapshot, bounds, zoom, origin, None)))
        return square

    def _tiles(
        self,
        snapshot: LayerSnapshot,
        bounds: Bounds,
        zoom: float,
        origin: tuple[int, int],
        time: float | None,
    ) -> Iterator[tuple[pygame.Surface, tuple[int, int]]]:
        """Yield the blits of the animated tiles at a `time`; or with none, of the still ones."""
        layer, (x, y) = snapshot.layer, snapshot.corner
        tint = (*layer.tint[:3], round(layer.tint[3] * max(0.0, min(1.0, layer.opacity))))
        for cell, tile in snapshot.cells_in(bounds):
            if bool(tile.frames) == (time is None):
                continue
            shown = tile if time is None else frame_at(tile.frames, time)
            width, height = tile.size[::-1] if cell.transpose else tile.size
            left = x + cell.column * layer.cell_size[0] + tile.offset[0]
            bottom = y + (cell.row + 1) * layer.cell_size[1] + tile.offset[1]
            # Each edge is rounded by itself, so that neighbours meet exactly.
            at = round(left * zoom), round((bottom - height) * zoom)
            size = round((left + width) * zoom) - at[0], round(bottom * zoom) - at[1]
            transform = Transform(size, shown.source, cell[3:], tint, tile.transparent)
            picture, dx, dy = self._pictures.transformed(shown.image, transform)
            yield (
                picture,
                (origin[0] + at[0] + size[0] // 2 + dx, origin[1] + at[1] + size[1] // 2 + dy),
            )
