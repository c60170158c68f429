"""`.world` files: many maps, each at its offset, streamed by distance."""

import os
import posixpath
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import PurePath

from msgspec import Struct
from msgspec.structs import replace

from gamefeatures import DataError, LevelData, MapData
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.limits import MAX_PATTERNS, MAX_WORLD_MAPS, check_count
from gamefeatures_tiled.loading import MAP_ENDINGS, Bounds, TiledMap, moved
from gamefeatures_tiled.names import name_key
from gamefeatures_tiled.patterns import matches
from gamefeatures_tiled.playing import playable
from gamefeatures_tiled.properties import check_spellings, plain_properties, text_property
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.tmx import Table
from gamefeatures_tiled.world_properties import WorldProperties

WORLD_ENDING = ".world"


def playable_world(source: Source) -> MapData:
    listed = read_world(source)
    spot = _first_spot(source, listed.levels[0]) if listed.levels else None
    return replace(listed, enable=("topdown", "streaming"), free_spot=spot)


def read_world(source: Source) -> MapData:
    """List a world's maps. Only one whose size is not given is opened."""
    label = str(source)
    world = _world_in(source)
    properties = plain_properties(world.properties, label, source)
    streaming = WorldProperties(world, properties, label)
    size_of = cache(partial(_size, source))
    image = cache(lambda picture: source.image(picture, f"{label}, `picture`"))
    levels = []
    for listed, tile, place in _entries(world, source):
        stem = _stem(tile.path)
        entry = streaming.completed(listed, (stem, posixpath.splitext(tile.name)[0]))
        level = LevelData(
            map=_relative(source, tile),
            offset=(entry.x, entry.y),
            load="distance",
            bounds=_bounds(entry, place, size_of),
            layer=entry.layer,
            distance=entry.distance,
            picture=entry.picture and image(entry.picture.replace("{name}", stem)),
        )
        levels.append(level)
    streaming.report_unused()
    return MapData(
        title=text_property(properties, "title", label),
        experience=world.experience or text_property(properties, "experience", label) or None,
        levels=tuple(_named(levels)),
    )


def _entries(world: model.World, source: Source) -> Iterator[tuple[model.WorldMap, Source, str]]:
    taken = set()
    for index, entry in enumerate(world.maps):
        place = f"{source}, `maps[{index}]`"
        tile = source.follow(entry.file_name, place)
        if not tile.path.lower().endswith(MAP_ENDINGS):
            raise DataError(f'{place}: "{entry.file_name}" is not a .tmx, .tmj or .json map.')
        taken.add(tile.path.casefold())
        yield entry, tile, place
    names = _maps_beside(source) if world.patterns else []
    names = [
        name for name in names if source.follow(name, str(source)).path.casefold() not in taken
    ]
    check_count(len(world.maps) + len(names), "maps", MAX_WORLD_MAPS, str(source))
    began = time.thread_time()
    for index, pattern in enumerate(world.patterns):
        place = f"{source}, `patterns[{index}]`"
        found = {entry.file_name: entry for entry in matches(pattern, names, place, began)}
        names = [name for name in names if name not in found]
        yield from ((entry, source.follow(name, place), place) for name, entry in found.items())


def _world_in(source: Source) -> model.World:
    """Read a world's file. People write these by hand, so its keys may be in any spelling."""
    label = str(source)
    table = _respelt(read_document(source, "world"), model.World, label)
    if not table.keys() & {"type", "maps", "patterns"}:
        raise DataError(f"{label} is not a Tiled world: it has neither `maps` nor `patterns`.")
    lists = ("maps", model.WorldMap, MAX_WORLD_MAPS), ("patterns", model.WorldPattern, MAX_PATTERNS)
    for key, cls, most in lists:
        entries = checked(table.get(key, []), list[Table], f"{label}, `{key}`")
        check_count(len(entries), key, most, label)
        table[key] = [_respelt(e, cls, f"{label}, `{key}[{i}]`") for i, e in enumerate(entries)]
    return checked(table, model.World, label)


def _respelt(table: Table, cls: type[Struct], place: str) -> Table:
    known = cls.__struct_encode_fields__
    if table.keys() <= set(known):
        return dict(table)
    check_spellings(table, place)
    spellings = {name_key(key): key for key in known}
    return {spellings.get(name_key(key), key): value for key, value in table.items()}


def _maps_beside(source: Source) -> list[str]:
    try:
        names = [file.name for file in source.folder.iterdir()]
    except OSError as error:
        raise DataError(f"{source}: its folder cannot be listed: {error.strerror}.") from None
    return sorted(name for name in names if name.lower().endswith(MAP_ENDINGS))


def _bounds(
    entry: model.WorldMap, place: str, size_of: Callable[[str], Bounds | None]
) -> Bounds | None:
    if bounds := entry.bounds:
        if bounds[0] > bounds[2] or bounds[1] > bounds[3]:
            raise DataError(f"{place}: `bounds` are left, top, right and bottom, in that order.")
        return bounds
    if entry.width and entry.height:
        return moved((0, 0, entry.width, entry.height), entry.x, entry.y)
    own = size_of(posixpath.normpath(entry.file_name.replace("\\", "/")))
    return own and moved(own, entry.x, entry.y)


def _size(world: Source, name: str) -> Bounds | None:
    try:
        tile = world.find(name, "map", str(world))
        head = checked(read_document(tile, "map"), model.Map, str(tile))
        size = 0, 0, head.width * head.tilewidth, head.height * head.tileheight
        return TiledMap(tile).bounds() if head.infinite else size
    except DataError:
        return None  # One bad tile must not close the world. It is reported when it is streamed.


def _relative(world: Source, tile: Source) -> str:
    """To the core, a leading slash would name a feature."""
    if PurePath(tile.name).root:
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            return PurePath(os.path.relpath(tile.name, str(world.folder))).as_posix()
    return tile.name


def _named(levels: list[LevelData]) -> Iterator[LevelData]:
    """Name the levels that share a stem by their paths, and number those that share a path."""
    stems = Counter(_stem(level.map) for level in levels)
    uses = Counter({stem: 1 for stem, count in stems.items() if count == 1})
    for level in levels:
        if stems[_stem(level.map)] == 1:
            yield level
            continue
        name = path = posixpath.splitext(level.map)[0]
        while uses[name]:
            uses[path] += 1
            name = f"{path}-{uses[path]}"
        uses[name] = 1
        yield replace(level, name=name)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _first_spot(source: Source, level: LevelData) -> tuple[float, ...]:
    try:
        data = playable(TiledMap(source.find(level.map, "map", str(source))))
    except DataError:
        return level.offset  # As above: streaming it makes this a fault, and the game goes on.
    starts = (each.position for each in data.objects if name_key(each.template) == "playerstart")
    x, y = next(starts, data.free_spot) or (0.0, 0.0)
    return level.offset[0] + x, level.offset[1] + y
