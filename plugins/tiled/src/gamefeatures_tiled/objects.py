"""Objects, with what they inherit from their templates and tiles."""

from typing import NamedTuple

from msgspec.structs import replace

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.limits import Limits
from gamefeatures_tiled.properties import Properties, overlaid, plain_properties
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tilesets import Tile, TilesetReader, Tilesets
from gamefeatures_tiled.tmx import Table

_SHAPES = frozenset(("ellipse", "capsule", "point", "polygon", "polyline", "text"))
_INHERITED_IF_BLANK = ("name", "type", "class", "width", "height", "gid")


class Object(NamedTuple):
    """An object of a map, with its template applied and its tile looked up."""

    data: model.Object
    properties: Properties
    tile: Tile | None


class _Template(NamedTuple):
    """The contents of a template file."""

    values: Table
    properties: Properties
    tile: Tile | None
    length: int


class ObjectReader:
    """The reader of one map's objects. It reads each template once."""

    def __init__(self, tilesets: TilesetReader, limits: Limits) -> None:
        self._tilesets, self._limits = tilesets, limits
        self._templates: dict[str, _Template] = {}
        self._files: dict[tuple[str, str], Source] = {}
        self._shapes: dict[Tile, list[model.Object]] = {}

    def read(self, table: Table, source: Source, tilesets: Tilesets | None, place: str) -> Object:
        place = f"{place}, object {table.get('id', 0)!s:.20}"
        own = _written(table)
        base = self._template(table.get("template"), source, place)
        self._limits.borrowed.take(base.length, place)
        inherited = base.values
        if not _SHAPES.isdisjoint(own):
            inherited = {key: value for key, value in inherited.items() if key not in _SHAPES}
        data = checked(inherited | own, model.Object, place)
        self._limits.corners.take(len(data.polygon) + len(data.polyline), place)
        properties = plain_properties(table.get("properties", []), place, source)
        properties = overlaid(base.properties, properties)
        # A template's gid counts in the template's tileset, not in the map's.
        tile = tilesets.tile(data.gid, place) if tilesets and "gid" in own else base.tile
        if tile is None:
            return Object(data, properties, None)
        self._limits.borrowed.take(tile.length, place)
        data = replace(
            data,
            type=data.type or tile.data.type or tile.data.class_,
            width=data.width or tile.size[0],
            height=data.height or tile.size[1],
        )
        return Object(data, overlaid(tile.properties, properties), tile)

    def collision_shapes(self, tile: Tile) -> list[model.Object]:
        if tile not in self._shapes:
            tables = tile.data.objectgroup.objects if tile.data.objectgroup else ()
            self._shapes[tile] = [
                self.read(each, tile.tileset.source, None, tile.place).data for each in tables
            ]
        return self._shapes[tile]

    def _template(self, reference: object, source: Source, place: str) -> _Template:
        if not reference:
            return _Template({}, {}, None, 0)
        if not isinstance(reference, str):
            raise DataError(f"{place}: `template` must be a path.")
        if (key := (source.path, reference)) not in self._files:
            self._files[key] = source.find(reference, "template", place)
        if (file := self._files[key]).path not in self._templates:
            table = read_document(file, "template", self._limits.parts)
            template = checked(table, model.Template, str(file))
            values, here = _written(template.object), f"{file}, object"
            if values.get("template"):
                raise DataError(f"{here}: a template cannot have a template of its own.")
            gid = checked(values, model.Object, here).gid
            uses = [template.tileset] if template.tileset else []
            tilesets = Tilesets(uses, file, self._tilesets)
            self._templates[file.path] = _Template(
                values,
                plain_properties(values.get("properties", []), here, file),
                tilesets.tile(gid, here) if gid else None,
                len(str(values)),
            )
        return self._templates[file.path]


def _written(table: Table) -> Table:
    """Return the values that an object gives itself."""
    own = dict(table)
    for key in _INHERITED_IF_BLANK:
        if own.get(key) in (("", 0, "0") if key in ("width", "height", "gid") else ("",)):
            del own[key]
    if "class" in own:  # Tiled 1.9's word for it.
        own["type"] = own.pop("class")
    return own
