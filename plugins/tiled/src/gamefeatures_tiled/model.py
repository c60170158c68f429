"""What Tiled's files hold, whichever format they are in. The names are those of its JSON."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from gamefeatures_tiled.limits import MAX_PATH

# The limits also keep out NaN and infinity.
Number = Annotated[float, Meta(ge=-1e12, le=1e12)]
Length = Annotated[float, Meta(ge=0, le=1e12)]
Whole = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]
ShortText = Annotated[str, Meta(max_length=MAX_PATH)]
"""Text that is repeated for each object of a layer, or each map of a pattern."""
Gid = Annotated[int, Meta(ge=0, lt=2**32)]
"""A tile's id among all of a map's tilesets, with its flips in the top four bits."""

ID_BITS = 0x0FFF_FFFF
FLIP_X = 1 << 31
FLIP_Y = 1 << 30
TRANSPOSE = 1 << 29


class Point(Struct, frozen=True):
    """A point of a polygon or a polyline."""

    x: Number = 0.0
    y: Number = 0.0


class Text(Struct, frozen=True):
    """The words of a text object."""

    text: str = ""


class Object(Struct, frozen=True, kw_only=True):
    """An object of an object layer."""

    id: Count = 0
    name: str = ""
    type: str = ""
    x: Number = 0.0
    y: Number = 0.0
    width: Number = 0.0
    height: Number = 0.0
    rotation: Number = 0.0
    opacity: Length = 1.0
    visible: bool = True
    gid: Gid = 0
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: tuple[Point, ...] = ()
    polyline: tuple[Point, ...] = ()
    text: Text | None = None

    @property
    def shape(self) -> str:
        shapes = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
        drawn = (shape for shape in shapes if getattr(self, shape))
        return "tile" if self.gid else next(drawn, "rectangle")


class Pictured(Struct, frozen=True, kw_only=True):
    """The keys of whatever names an image."""

    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    transparentcolor: str = ""
    properties: Any = []


class Chunk(Struct, frozen=True, kw_only=True):
    """A rectangle of an infinite map's cells."""

    x: Whole = 0
    y: Whole = 0
    width: Count
    height: Count
    data: str | list[Gid]


class Layer(Pictured, frozen=True, kw_only=True):
    """A layer of any of the four kinds."""

    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    name: ShortText = ""
    x: Number = 0.0
    y: Number = 0.0
    offsetx: Number = 0.0
    offsety: Number = 0.0
    parallaxx: Number = 1.0
    parallaxy: Number = 1.0
    opacity: Length = 1.0
    visible: bool = True
    tintcolor: str = ""
    repeatx: bool = False
    repeaty: bool = False
    draworder: str = "topdown"
    width: Count = 0
    height: Count = 0
    encoding: Literal["", "csv", "base64"] = ""
    compression: Literal["", "zlib", "gzip", "zstd"] = ""
    data: str | list[Gid] | None = None
    chunks: tuple[Chunk, ...] = ()
    # These are checked one at a time, so that a message can name the layer or the object.
    layers: tuple[dict[str, Any], ...] = ()
    objects: tuple[dict[str, Any], ...] = ()


class Frame(Struct, frozen=True):
    """One step of a tile's animation."""

    tileid: Count
    duration: Length


class Tile(Pictured, frozen=True, kw_only=True):
    """A tileset's entry for one tile."""

    id: Count
    type: str = ""
    class_: str = msgspec.field(name="class", default="")
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: tuple[Frame, ...] = ()
    objectgroup: Layer | None = None


class Tileset(Pictured, frozen=True, kw_only=True):
    """A tileset, in its own file or inside a map."""

    name: str = ""
    tilewidth: Count
    tileheight: Count
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point = Point()
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tiles: tuple[Tile, ...] = ()


class TilesetUse(Struct, frozen=True):
    """A map's reference to a tileset."""

    firstgid: Annotated[int, Meta(ge=1, le=ID_BITS)]
    source: str = ""


class Template(Struct, frozen=True):
    """An object template's file."""

    object: dict[str, Any]
    tileset: dict[str, Any] | None = None


class Map(Struct, frozen=True, kw_only=True):
    """A map's file."""

    orientation: str = "orthogonal"
    renderorder: str = "right-down"
    width: Count
    height: Count
    tilewidth: Annotated[int, Meta(ge=1, lt=2**31)]
    tileheight: Annotated[int, Meta(ge=1, lt=2**31)]
    infinite: bool = False
    parallaxoriginx: Number = 0.0
    parallaxoriginy: Number = 0.0
    properties: Any = []
    tilesets: tuple[dict[str, Any], ...] = ()
    layers: tuple[dict[str, Any], ...] = ()


class Streamed(Struct, frozen=True, kw_only=True, rename="camel"):
    """The keys that this plugin adds to a world's maps and patterns."""

    layer: ShortText = ""
    distance: Length | None = None
    picture: ShortText = ""
    bounds: tuple[Number, Number, Number, Number] | None = None


class WorldMap(Streamed, frozen=True, kw_only=True):
    """One map that a world lists."""

    file_name: Annotated[str, Meta(min_length=1)]
    x: Number = 0.0
    y: Number = 0.0
    width: Length = 0.0
    height: Length = 0.0


class WorldPattern(Streamed, frozen=True, kw_only=True):
    """A rule that places a world's maps by their names."""

    regexp: Annotated[str, Meta(max_length=500)]
    multiplier_x: Number = 1.0
    multiplier_y: Number = 1.0
    offset_x: Number = 0.0
    offset_y: Number = 0.0
    map_width: Length = 0.0
    map_height: Length = 0.0


class World(Struct, frozen=True, kw_only=True):
    """A `.world` file."""

    maps: tuple[WorldMap, ...] = ()
    patterns: tuple[WorldPattern, ...] = ()
    layers: dict[str, Length] = {}
    experience: str = ""
    properties: Any = []
