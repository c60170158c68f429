"""Tilesets, and the part of an image that each tile is."""

import struct
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.properties import Properties, colour, plain_properties
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tmx import Table
from gamefeatures_topdown import Frame, ImageFile, Vec

_PNG = b"\x89PNG\r\n\x1a\n"


class Picture(NamedTuple):
    image: ImageFile
    source: tuple[int, int, int, int]


class Tileset:
    """A tileset whose images are all there."""

    def __init__(self, table: Table, source: Source, place: str) -> None:
        self.source, self.place = source, place
        self.data = data = checked(_modern(table, place), model.Tileset, place)
        self.tiles = {tile.id: tile for tile in data.tiles}
        self.lengths = {tile.id: len(msgspec.json.encode(tile)) for tile in data.tiles}
        """How much text each tile is, which each use of it repeats."""
        self.transparent = colour(data.transparentcolor, place)
        self._sheet = source.image(data.image, place) if data.image else None
        self._sheet_size = image_size(self._sheet, data, place) if self._sheet else (0, 0)
        self._pictures: dict[int, Picture | None] = {}
        self._images = {
            tile.id: source.image(tile.image, f"{place}, tile {tile.id}")
            for tile in data.tiles
            if tile.image
        }

    def picture(self, number: int) -> Picture | None:
        """Return None for a tile that was removed, which Tiled too lets a map keep using."""
        if number not in self._pictures:
            self._pictures[number] = self._cut(number)
        return self._pictures[number]

    def _cut(self, number: int) -> Picture | None:
        if image := self._images.get(number):
            tile = self.tiles[number]
            size = tile.width, tile.height
            if not all(size):
                size = image_size(image, tile, f"{self.place}, tile {number}")
            return Picture(image, (tile.x, tile.y, *size))
        data = self.data
        if self._sheet is None or not (data.tilewidth and data.tileheight):
            return None
        across, down = data.tilewidth + data.spacing, data.tileheight + data.spacing
        columns = (self._sheet_size[0] - data.margin + data.spacing) // across
        rows = (self._sheet_size[1] - data.margin + data.spacing) // down
        if columns <= 0 or number >= columns * rows:
            return None
        row, column = divmod(number, columns)
        left, top = data.margin + column * across, data.margin + row * down
        return Picture(self._sheet, (left, top, data.tilewidth, data.tileheight))


class Tile(NamedTuple):
    tileset: Tileset
    number: int

    @property
    def place(self) -> str:
        return f"{self.tileset.place}, tile {self.number}"

    @property
    def data(self) -> model.Tile:
        return self.tileset.tiles.get(self.number) or model.Tile(id=self.number)

    @property
    def length(self) -> int:
        return self.tileset.lengths.get(self.number, 0)

    @property
    def properties(self) -> Properties:
        return plain_properties(self.data.properties, self.place)

    @property
    def picture(self) -> Picture | None:
        return self.tileset.picture(self.number)

    @property
    def size(self) -> Vec:
        if picture := self.picture:
            return picture.source[2:]
        return self.tileset.data.tilewidth or 1, self.tileset.data.tileheight or 1

    @property
    def frames(self) -> tuple[Frame, ...]:
        return tuple(
            Frame(*picture, frame.duration / 1000)
            for frame in self.data.animation
            if (picture := self.tileset.picture(frame.tileid))
        )


class Tilesets:
    """The tilesets of one map or template, which share one range of ids."""

    def __init__(self, uses: Iterable[Table], source: Source, opened: dict[str, Tileset]) -> None:
        self.by_first_id: dict[int, Tileset] = {}
        for index, table in enumerate(uses, 1):
            place = f"{source}, tileset {index}"
            use = checked(table, model.TilesetUse, place)
            if use.source:
                file = source.find(use.source, "tileset", place)
                if file.path not in opened:
                    opened[file.path] = Tileset(read_document(file, "tileset"), file, str(file))
                self.by_first_id[use.firstgid] = opened[file.path]
            else:
                self.by_first_id[use.firstgid] = Tileset(table, source, place)
        self._firsts = sorted(self.by_first_id)

    def tile(self, gid: int, place: str) -> Tile:
        number = gid & model.ID_BITS
        if not (after := bisect_right(self._firsts, number)):
            raise DataError(f"{place}: the tile {number} is in none of the file's tilesets.")
        first = self._firsts[after - 1]
        return Tile(self.by_first_id[first], number - first)


def image_size(image: ImageFile, owner: model.Pictured, place: str) -> tuple[int, int]:
    if owner.imagewidth and owner.imageheight:
        return owner.imagewidth, owner.imageheight
    if size := _png_size(image, place):
        return size
    raise DataError(f'{place}: the size of "{image}" is not given. Save the file again in Tiled.')


def _png_size(image: ImageFile, place: str) -> tuple[int, int] | None:
    try:
        with image.file.open("rb") as stream:
            head = stream.read(24)
    except OSError as error:
        raise DataError(f'{place}: "{image}" cannot be read: {error.strerror}.') from None
    if len(head) < 24 or not head.startswith(_PNG):
        return None
    width, height = struct.unpack(">II", head[16:])
    return (width, height) if width and height else None


def _modern(table: Table, place: str) -> Table:
    """Before Tiled 1.2, JSON kept tiles and their properties in two tables, by id."""
    if not (isinstance(table.get("tiles"), dict) or "tileproperties" in table):
        return table
    tiles, properties = (
        checked(table.get(key, {}), dict[str, Table], f"{place}, `{key}`")
        for key in ("tiles", "tileproperties")
    )
    merged = [
        {**tiles.get(key, {}), "id": key, "properties": properties.get(key, {})}
        for key in tiles | properties
    ]
    return table | {"tiles": merged}
