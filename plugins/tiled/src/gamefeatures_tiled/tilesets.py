"""Tilesets, and the part of an image that each tile is.

A map lists tilesets, and a tileset images, that it may never use. Each is read at its first use.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.images import Images, Picture
from gamefeatures_tiled.limits import Limits
from gamefeatures_tiled.properties import Properties, colour, plain_properties
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tmx import Table
from gamefeatures_topdown import Frame, Vec

# The markers for automapping are inside the editor, and not in a file.
_IN_THE_EDITOR = (":/", "qrc:")
_MARKERS: Table = {"name": "Built into Tiled", "tilewidth": 32, "tileheight": 32}


class Tileset:
    """A tileset that has been read. It cuts its tiles' pictures."""

    def __init__(self, table: Table, source: Source, place: str, images: Images) -> None:
        self.source, self.place = source, place
        self.data = data = checked(_modern(table, place), model.Tileset, place)
        self.tiles = {tile.id: tile for tile in data.tiles}
        self.lengths = {tile.id: len(msgspec.json.encode(tile)) for tile in data.tiles}
        """How much text each tile is, which each use of it repeats."""
        self.transparent = colour(data.transparentcolor, place)
        self._images = images
        self._wholes: dict[int | None, Picture | str] = {}
        """By tile, or under None the sheet: its image, or what is wrong with that."""

    def picture(self, number: int) -> Picture | None:
        """Return None if its image is missing, or the tile was removed while a map still had it."""
        whole = self._whole(number)
        if not isinstance(whole, Picture):
            return None
        data, (width, height) = self.data, whole.source[2:]
        if (tile := self.tiles.get(number)) and tile.image:
            size = (tile.width, tile.height) if tile.width and tile.height else (width, height)
            return Picture(whole.image, (tile.x, tile.y, *size))
        if not (data.tilewidth and data.tileheight):
            return None
        across, down = data.tilewidth + data.spacing, data.tileheight + data.spacing
        columns = (width - data.margin + data.spacing) // across
        rows = (height - data.margin + data.spacing) // down
        if columns <= 0 or number >= columns * rows:
            return None
        row, column = divmod(number, columns)
        left, top = data.margin + column * across, data.margin + row * down
        return Picture(whole.image, (left, top, data.tilewidth, data.tileheight))

    def require_image(self, number: int) -> None:
        if isinstance(problem := self._whole(number), str):
            raise DataError(problem)

    def _whole(self, number: int) -> Picture | str | None:
        key = number if number in self.tiles and self.tiles[number].image else None
        owner = self.data if key is None else self.tiles[key]
        if key not in self._wholes and owner.image and not owner.image.startswith(_IN_THE_EDITOR):
            place = self.place if key is None else f"{self.place}, tile {key}"
            try:
                self._wholes[key] = self._images.whole(owner, self.source, place)
            except DataError as error:
                self._wholes[key] = str(error)
        return self._wholes.get(key)


class Tile(NamedTuple):
    """One tile of a tileset."""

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
        return plain_properties(self.data.properties, self.place, self.tileset.source)

    @property
    def picture(self) -> Picture | None:
        return self.tileset.picture(self.number)

    @property
    def size(self) -> Vec:
        if picture := self.picture:
            return picture.source[2:]
        own, common = self.data, self.tileset.data
        return (
            own.width or own.imagewidth or common.tilewidth or 1,
            own.height or own.imageheight or common.tileheight or 1,
        )

    @property
    def frames(self) -> tuple[Frame, ...]:
        return tuple(
            Frame(*picture, frame.duration / 1000)
            for frame in self.data.animation
            if (picture := self.tileset.picture(frame.tileid))
        )

    def require_images(self) -> None:
        """Raise if an image that the tile shows cannot be had."""
        for number in (self.number, *(frame.tileid for frame in self.data.animation)):
            self.tileset.require_image(number)


class TilesetReader:
    """The reader of the tilesets of one map and its templates. It reads each file once."""

    def __init__(self, images: Images, limits: Limits) -> None:
        self._images, self._limits = images, limits
        self._opened: dict[str, Tileset] = {}

    def read(self, use: Table, source: Source, place: str) -> Tileset:
        reference = use.get("source")
        if not reference or reference.startswith(_IN_THE_EDITOR):
            return Tileset(_MARKERS if reference else use, source, place, self._images)
        file = source.find(reference, "tileset", place)
        if file.path not in self._opened:
            table = read_document(file, "tileset", self._limits.parts)
            self._opened[file.path] = Tileset(table, file, str(file), self._images)
        return self._opened[file.path]


class Tilesets:
    """The tilesets of one map or template, which share one range of ids."""

    def __init__(self, uses: Iterable[Table], source: Source, reader: TilesetReader) -> None:
        self._source, self._reader = source, reader
        self.uses: dict[int, tuple[Table, str]] = {}
        """By its first id: what the file says of each, and where."""
        for index, table in enumerate(uses, 1):
            place = f"{source}, tileset {index}"
            self.uses[checked(table, model.TilesetUse, place).firstgid] = table, place
        self._firsts = sorted(self.uses)
        self._read: dict[int, Tileset] = {}

    def starting_at(self, first: int) -> Tileset:
        if first not in self._read:
            table, place = self.uses[first]
            self._read[first] = self._reader.read(table, self._source, place)
        return self._read[first]

    def tile(self, gid: int, place: str) -> Tile:
        number = gid & model.ID_BITS
        if not (after := bisect_right(self._firsts, number)):
            raise DataError(f"{place}: the tile {number} is in none of the file's tilesets.")
        first = self._firsts[after - 1]
        return Tile(self.starting_at(first), number - first)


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
