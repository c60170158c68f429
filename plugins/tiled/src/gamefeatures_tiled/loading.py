"""A whole map, with its groups flattened and every file that it names found."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from gamefeatures import DataError
from gamefeatures_tiled import cells, model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.images import Images, Picture
from gamefeatures_tiled.limits import Limits
from gamefeatures_tiled.objects import Object, ObjectReader
from gamefeatures_tiled.properties import Properties, colour, plain_properties, solidity
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tilesets import Tile, TilesetReader, Tilesets
from gamefeatures_tiled.tmx import Table
from gamefeatures_topdown import Chunk, Vec

log = logging.getLogger("gamefeatures")

_CELLS_AT_ONCE = 2**16
_MOST_PARALLAX = 1e12

MAP_ENDINGS = (".tmx", ".tmj", ".json")

Bounds = tuple[float, float, float, float]
"""Left, top, right, bottom."""


def moved(bounds: Bounds, x: float, y: float) -> Bounds:
    return bounds[0] + x, bounds[1] + y, bounds[2] + x, bounds[3] + y


class Style(NamedTuple):
    """A layer's own settings, combined with those of the groups around it."""

    offset: Vec = (0.0, 0.0)
    parallax: Vec = (1.0, 1.0)
    opacity: float = 1.0
    visible: bool = True
    tint: tuple[int, int, int, int] = (255, 255, 255, 255)
    solid: bool | None = None


@dataclass
class Layer:
    """A layer of a map, with its contents and what it inherits from its groups."""

    data: model.Layer
    place: str
    style: Style
    properties: Properties
    chunks: tuple[Chunk, ...] = ()
    tiles: dict[int, Tile] = field(default_factory=dict)
    """Those that its cells use, by id."""
    objects: tuple[Object, ...] = ()
    picture: Picture | None = None

    @property
    def where(self) -> str:
        return f'layer "{self.data.name:.80}"'


class TiledMap:
    """A map that has been read, with its tilesets, templates and layers."""

    def __init__(self, source: Source) -> None:
        self.source = source
        table = read_document(source, "map")
        if "type" not in table and "tilewidth" not in table:
            raise DataError(f"{source} is JSON, but not a Tiled map.")
        self.data = checked(table, model.Map, str(source))
        self.properties = plain_properties(self.data.properties, str(source), source)
        self.limits = Limits()
        self._images = Images()
        reader = TilesetReader(self._images, self.limits)
        self.objects = ObjectReader(reader, self.limits)
        self.tilesets = Tilesets(self.data.tilesets, source, reader)
        self.layers: list[Layer] = []
        """From the bottom up, without the groups."""
        self._add(self.data.layers, Style())

    @property
    def cell_size(self) -> Vec:
        return float(self.data.tilewidth), float(self.data.tileheight)

    def bounds(self) -> Bounds:
        """Return its rectangle in pixels. An infinite map's is the one around its tiles."""
        width, height = self.cell_size
        chunks = (chunk for layer in self.layers for chunk in layer.chunks)
        if self.data.infinite and (used := [*filter(None, map(cells.used_part, chunks))]):
            lefts, tops, rights, bottoms = zip(*used, strict=True)
            return (
                min(lefts) * width,
                min(tops) * height,
                max(rights) * width,
                max(bottoms) * height,
            )
        return 0.0, 0.0, self.data.width * width, self.data.height * height

    def _add(self, tables: Iterable[Table], around: Style) -> None:
        for table in tables:
            place = f'{self.source}, layer "{table.get("name", "")!s:.80}"'
            data = checked(table, model.Layer, place)
            self.limits.actors.take(1 + len(data.objects), place)
            properties = plain_properties(data.properties, place, self.source)
            layer = Layer(data, place, _combined(around, data, properties, place), properties)
            if data.type == "group":
                self._add(data.layers, layer.style)
                continue
            if data.type == "tilelayer":
                self._fill(layer)
            elif data.type == "objectgroup":
                layer.objects = tuple(
                    self.objects.read(each, self.source, self.tilesets, str(self.source))
                    for each in data.objects
                )
            elif data.image:
                layer.picture = self._picture(layer)
            if layer.style.visible:
                shown = (each.tile for each in layer.objects if each.tile and each.data.visible)
                for tile in dict.fromkeys((*layer.tiles.values(), *shown)):
                    tile.require_images()
            self.layers.append(layer)

    def _picture(self, layer: Layer) -> Picture | None:
        try:
            return self._images.whole(layer.data, self.source, layer.place)
        except DataError as error:
            if layer.style.visible:
                raise
            log.warning("%s The layer is hidden, so it is left out.", error)
            return None

    def _fill(self, layer: Layer) -> None:
        written = cells.written_chunks(layer.data, self.data.infinite, layer.place)
        self.limits.cells.take(sum(chunk.width * chunk.height for chunk in written), layer.place)
        layer.chunks = tuple(cells.decode(chunk, layer.data, layer.place) for chunk in written)
        used = {0}
        for gids in map(cells.gids, layer.chunks):
            for start in range(0, len(gids), _CELLS_AT_ONCE):
                new = {gid & model.ID_BITS for gid in set(gids[start : start + _CELLS_AT_ONCE])}
                self.limits.tiles.take(len(new - used), layer.place)
                used |= new
        layer.tiles = {gid: self.tilesets.tile(gid, layer.place) for gid in sorted(used - {0})}
        self.limits.borrowed.take(sum(tile.length for tile in layer.tiles.values()), layer.place)


def _combined(around: Style, layer: model.Layer, properties: Properties, place: str) -> Style:
    x, y = layer.offsetx, layer.offsety
    if layer.type == "imagelayer" and not (x or y):
        x, y = layer.x, layer.y  # Where early versions kept an image's offset.
    tint = colour(layer.tintcolor, place) or (255, 255, 255, 255)
    red, green, blue, alpha = (a * b // 255 for a, b in zip(around.tint, tint, strict=True))
    parallax = around.parallax[0] * layer.parallaxx, around.parallax[1] * layer.parallaxy
    if max(map(abs, parallax)) > _MOST_PARALLAX:
        raise DataError(f"{place}: with that of its groups, its parallax factor is too large.")
    return Style(
        (around.offset[0] + x, around.offset[1] + y),
        parallax,
        around.opacity * min(layer.opacity, 1.0),
        around.visible and layer.visible,
        (red, green, blue, alpha),
        solidity(properties, place, around.solid),
    )
