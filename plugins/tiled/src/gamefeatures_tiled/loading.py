"""A whole map, with its groups flattened and every file that it names found."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from gamefeatures import DataError
from gamefeatures_tiled import cells, model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.objects import Object, ObjectReader
from gamefeatures_tiled.properties import Properties, colour, plain_properties, solidity
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tilesets import Tile, Tilesets
from gamefeatures_tiled.tmx import Table
from gamefeatures_topdown import Chunk, ImageFile, Vec

MAP_ENDINGS = (".tmx", ".tmj", ".json")

Bounds = tuple[float, float, float, float]
"""Left, top, right, bottom."""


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
    data: model.Layer
    place: str
    style: Style
    properties: Properties
    chunks: tuple[Chunk, ...] = ()
    tiles: dict[int, Tile] = field(default_factory=dict)
    """Those that its cells use, by id."""
    objects: tuple[Object, ...] = ()
    image: ImageFile | None = None

    @property
    def where(self) -> str:
        return f'layer "{self.data.name}"'


class TiledMap:
    def __init__(self, source: Source) -> None:
        self.source = source
        table = read_document(source, "map")
        if "type" not in table and "tilewidth" not in table:
            raise DataError(f"{source} is JSON, but not a Tiled map.")
        self.data = checked(table, model.Map, str(source))
        self.properties = plain_properties(self.data.properties, str(source))
        self.objects = ObjectReader()
        self.tilesets = Tilesets(self.data.tilesets, source, self.objects.opened)
        self.layers: list[Layer] = []
        """From the bottom up, without the groups."""
        self._cells = 0
        self._add(self.data.layers, Style())

    @property
    def cell_size(self) -> Vec:
        return float(self.data.tilewidth), float(self.data.tileheight)

    def bounds(self) -> Bounds:
        """Return its rectangle in pixels. An infinite map's is the one around its tiles."""
        width, height = self.cell_size
        chunks = [chunk for layer in self.layers for chunk in layer.chunks]
        if self.data.infinite and (used := [cell for each in chunks for cell in each.cells()]):
            columns, rows = {cell.column for cell in used}, {cell.row for cell in used}
            left, top = min(columns) * width, min(rows) * height
            return left, top, (max(columns) + 1) * width, (max(rows) + 1) * height
        return 0.0, 0.0, self.data.width * width, self.data.height * height

    def _add(self, tables: Iterable[Table], around: Style) -> None:
        for table in tables:
            place = f'{self.source}, layer "{table.get("name", "")!s:.80}"'
            data = checked(table, model.Layer, place)
            properties = plain_properties(data.properties, place)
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
                layer.image = self.source.image(data.image, place)
            self.layers.append(layer)

    def _fill(self, layer: Layer) -> None:
        written = cells.written_chunks(layer.data, self.data.infinite, layer.place)
        self._cells += sum(chunk.width * chunk.height for chunk in written)
        if self._cells > cells.MAX_CELLS:
            raise DataError(
                f"{layer.place}: the map has more than {cells.MAX_CELLS:,} cells. "
                "Split it into the maps of a world."
            )
        layer.chunks = tuple(cells.decode(chunk, layer.data, layer.place) for chunk in written)
        used = {gid & model.ID_BITS for chunk in layer.chunks for gid in set(cells.gids(chunk))}
        layer.tiles = {gid: self.tilesets.tile(gid, layer.place) for gid in sorted(used - {0})}


def _combined(around: Style, layer: model.Layer, properties: Properties, place: str) -> Style:
    x, y = layer.offsetx, layer.offsety
    if layer.type == "imagelayer" and not (x or y):
        x, y = layer.x, layer.y  # Where early versions kept an image's offset.
    tint = colour(layer.tintcolor, place) or (255, 255, 255, 255)
    red, green, blue, alpha = (a * b // 255 for a, b in zip(around.tint, tint, strict=True))
    return Style(
        (around.offset[0] + x, around.offset[1] + y),
        (around.parallax[0] * layer.parallaxx, around.parallax[1] * layer.parallaxy),
        around.opacity * min(layer.opacity, 1.0),
        around.visible and layer.visible,
        (red, green, blue, alpha),
        solidity(properties, place, around.solid),
    )
