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
    source: Rectangle | None
    """The part of the image to draw, or None for all of it."""
    seconds: float


@dataclass
class Sprite(Component):
    """A picture, centred on the actor's position. It is scaled, flipped, and then rotated."""

    image: FeatureFile = replicated("")
    """A `feature/path`; or an ImageFile, if it comes from a map."""
    source: Rectangle | None = replicated(None)
    """The part of the image to draw. By default, all of it."""
    size: Vec | None = replicated(None)
    """By default, that of `source`."""
    flip_x: bool = replicated(False)
    flip_y: bool = replicated(False)
    rotation: float = replicated(0.0)
    """Degrees, clockwise."""
    faces: bool = replicated(False)
    """Whether it also turns with its actor's Mover. Draw such a picture facing right."""
    opacity: float = replicated(1.0)
    visible: bool = replicated(True)
    order: int = replicated(0)
    """Lower is drawn first, and then the older actor. A map's layers are all below zero."""
    tint: Colour = replicated((255, 255, 255, 255))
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
    """From 0 to 1."""
    colour: str = replicated("#5be3a1")
    size: Vec = (24.0, 4.0)
    offset: Vec = (0.0, -20.0)
    """From the actor's position to the bar's centre."""
    hide_full: bool = True
    """Whether it is unseen while it is full."""


class Tile(NamedTuple):
    """A picture that cells show. Its bottom left corner is at the cell's, plus `offset`."""

    id: int
    image: FeatureFile
    source: Rectangle
    size: Vec
    offset: Vec = (0.0, 0.0)
    transparent: Colour | None = None
    frames: tuple[Frame, ...] = ()


class Cell(NamedTuple):
    """A cell that is not empty. `transpose` swaps its tile's x and y, before the flips."""

    column: int
    row: int
    tile: int
    flip_x: bool
    flip_y: bool
    transpose: bool


class Chunk(NamedTuple):
    """A rectangle of cells."""

    column: int
    row: int
    columns: int
    rows: int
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
    """A grid of tiles. The top left corner of the cell (0, 0) is at the actor's position.

    The fields that a Sprite also has mean the same here.
    """

    name: str = ""
    cell_size: Vec = (32.0, 32.0)
    chunks: tuple[Chunk, ...] = ()
    tiles: tuple[Tile, ...] = ()
    """The tiles that its cells use, cut from their tilesets. A cell with another id is blank."""
    direction: tuple[int, int] = (1, 1)
    """The way in which columns and rows are drawn, which shows where tiles overlap."""
    opacity: float = 1.0
    visible: bool = True
    order: int = 0
    tint: Colour = (255, 255, 255, 255)
    parallax: Vec = (1.0, 1.0)
