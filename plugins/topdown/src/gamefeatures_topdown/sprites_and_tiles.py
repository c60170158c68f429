"""What there is to see, as plain data for whoever draws it.

All of it is immutable, so that a spawn shares it instead of copying it.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from typing import NamedTuple, Self

from gamefeatures import Component, FeatureFile, replicated
from gamefeatures_topdown.shapes import Vec

Rectangle = tuple[int, int, int, int]
"""Left, top, width and height, in an image's pixels."""

Colour = tuple[int, int, int, int]
"""Red, green, blue and alpha, each up to 255."""


class ImageFile(str):
    """An image's name as a map gives it, with the `file` that it leads to.

    Only the name is game state, so a game is the same wherever its files are. Two maps may give
    one name to different images: key a cache by `str(image.file)`.
    """

    file: Traversable
    """The file to read the image from."""

    @classmethod
    def at(cls, name: str, file: Traversable) -> Self:
        """Return the name of an image that is read from `file`. Map readers call it."""
        image = cls(name)
        image.file = file
        return image

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Frame(NamedTuple):
    """One step of an animation that loops."""

    image: FeatureFile
    """The image's file, as `feature/path`."""
    source: Rectangle | None
    """The part of the image to draw, or None for all of it."""
    seconds: float
    """How long this frame is shown."""


@dataclass
class Sprite(Component):
    """A picture, centred on the actor's position. It is scaled, flipped, and then rotated."""

    image: FeatureFile = replicated("")
    """A `feature/path`; or an ImageFile, if it comes from a map."""
    source: Rectangle | None = replicated(None)
    """The part of the image to draw. By default, all of it."""
    size: Vec | None = replicated(None)
    """The width and height to draw, in units of the world. By default, those of `source`."""
    flip_x: bool = replicated(False)
    """Whether it is mirrored from left to right."""
    flip_y: bool = replicated(False)
    """Whether it is mirrored from top to bottom."""
    rotation: float = replicated(0.0)
    """How far it is turned, in degrees clockwise."""
    faces: bool = replicated(False)
    """Whether it also turns with its actor's Mover. Draw such a picture facing right."""
    opacity: float = replicated(1.0)
    """How solid it is, from 0 for unseen to 1."""
    visible: bool = replicated(True)
    """Whether it is drawn at all."""
    order: int = replicated(0)
    """Lower is drawn first, and then the older actor. A map's layers are all below zero."""
    tint: Colour = replicated((255, 255, 255, 255))
    """The red, green, blue and alpha that multiply the image's. All 255 leaves it as it is."""
    parallax: Vec = (1.0, 1.0)
    """How far it scrolls for each unit that the camera moves."""
    repeat: tuple[bool, bool] = (False, False)
    """Whether copies of it fill the view along x, and along y."""
    transparent: Colour | None = None
    """A colour of the image that is not drawn."""
    frames: tuple[Frame, ...] = replicated(())
    """If there are any, they are drawn instead of `image` and `source`."""


@dataclass
class Meter(Component):
    """A small bar that is drawn with its actor's Sprite, above all sprites, such as for health."""

    filled: float = replicated(1.0)
    """How much of the bar is filled, from 0 to 1."""
    colour: str = replicated("#5be3a1")
    """The colour of the filled part, as "#rrggbb"."""
    size: Vec = (24.0, 4.0)
    """The bar's width and height, in units of the world."""
    offset: Vec = (0.0, -20.0)
    """From the actor's position to the bar's centre."""
    hide_full: bool = True
    """Whether the bar is hidden while it is full."""


class Tile(NamedTuple):
    """A picture that cells show. Its bottom left corner is at the cell's, plus `offset`."""

    id: int
    """The number by which the cells of its layer name it. It is never 0."""
    image: FeatureFile
    """The image that it is cut from."""
    source: Rectangle
    """The part of the image to draw: left, top, width and height, in pixels."""
    size: Vec
    """The width and height to draw, which may be more than the cell's."""
    offset: Vec = (0.0, 0.0)
    """How far it is moved from the cell's bottom left corner."""
    transparent: Colour | None = None
    """A colour of the image that is not drawn."""
    frames: tuple[Frame, ...] = ()
    """If there are any, they are drawn in a loop instead of `image` and `source`."""


class Cell(NamedTuple):
    """A cell of a TileLayer that is not empty."""

    column: int
    """Its column in the layer. Columns count to the right, and may be negative."""
    row: int
    """Its row in the layer. Rows count downwards, and may be negative."""
    tile: int
    """The `id` of the Tile that it shows."""
    flip_x: bool
    """Whether the tile is mirrored from left to right."""
    flip_y: bool
    """Whether the tile is mirrored from top to bottom."""
    transpose: bool
    """Whether the tile's x and y are swapped, which is done before the flips."""


class Chunk(NamedTuple):
    """A rectangle of cells."""

    column: int
    """The layer's column in which its leftmost cells are."""
    row: int
    """The layer's row in which its top cells are."""
    columns: int
    """Its width, in cells."""
    rows: int
    """Its height, in cells."""
    data: bytes
    """A little-endian 32-bit number for each cell, row by row: 0, or a tile's id and its flips."""

    def cells(self, columns: range | None = None, rows: range | None = None) -> Iterator[Cell]:
        """Yield the cells that are not empty, row by row: all, or those of a part."""
        columns = _overlap(range(self.column, self.column + self.columns), columns)
        for row in _overlap(range(self.row, self.row + self.rows), rows) if columns else ():
            start = 4 * ((row - self.row) * self.columns + columns.start - self.column)
            values = struct.unpack_from(f"<{len(columns)}I", self.data, start)
            for column, value in zip(columns, values, strict=True):
                if tile := value & 0x0FFF_FFFF:
                    flips = bool(value & 1 << 31), bool(value & 1 << 30), bool(value & 1 << 29)
                    yield Cell(column, row, tile, *flips)


def _overlap(own: range, wanted: range | None) -> range:
    return (
        own if wanted is None else range(max(own.start, wanted.start), min(own.stop, wanted.stop))
    )


@dataclass
class TileLayer(Component):
    """A grid of tiles. The top left corner of the cell (0, 0) is at the actor's position."""

    name: str = ""
    """The layer's name in the map."""
    cell_size: Vec = (32.0, 32.0)
    """The width and height of a cell, in units of the world."""
    chunks: tuple[Chunk, ...] = ()
    """The rectangles of cells that it is made of. Cells outside them are empty."""
    tiles: tuple[Tile, ...] = ()
    """The tiles that its cells use, cut from their tilesets. A cell with another id is blank."""
    direction: tuple[int, int] = (1, 1)
    """The way in which columns and rows are drawn, which shows where tiles overlap."""
    opacity: float = 1.0
    """How solid it is, from 0 for unseen to 1."""
    visible: bool = True
    """Whether it is drawn at all."""
    order: int = 0
    """Its place among layers and sprites. Lower is drawn first."""
    tint: Colour = (255, 255, 255, 255)
    """The red, green, blue and alpha that multiply its tiles'. All 255 leaves them as they are."""
    parallax: Vec = (1.0, 1.0)
    """How far it scrolls for each unit that the camera moves."""
