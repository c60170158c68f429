"""`.world` files: many maps, each at its offset, streamed by distance."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath

from msgspec.structs import replace

from gamefeatures import DataError, LevelData, MapData
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked, read_document
from gamefeatures_tiled.loading import MAP_ENDINGS, Bounds, TiledMap
from gamefeatures_tiled.playing import playable, text_property
from gamefeatures_tiled.properties import plain_properties
from gamefeatures_tiled.sources import Source

WORLD_ENDING = ".world"


def playable_world(source: Source) -> MapData:
    listed = read_world(source)
    spot = _first_spot(source, listed.levels[0]) if listed.levels else None
    return replace(listed, enable=("topdown", "streaming"), free_spot=spot)


def read_world(source: Source) -> MapData:
    """List a world's maps. Only one whose size is not given is opened."""
    label = str(source)
    table = read_document(source, "world")
    if not table.keys() & {"type", "maps", "patterns"}:
        raise DataError(f"{label} is not a Tiled world: it has neither `maps` nor `patterns`.")
    world = checked(table, model.World, label)
    image = cache(lambda picture: source.image(picture, f"{label}, `picture`"))
    levels = [
        LevelData(
            map=_relative(source, tile),
            offset=(entry.x, entry.y),
            load="distance",
            bounds=_bounds(entry, tile, place),
            layer=entry.layer,
            distance=world.layers.get(entry.layer) if entry.distance is None else entry.distance,
            picture=entry.picture and image(entry.picture.replace("{name}", _stem(tile.path))),
        )
        for entry, tile, place in _entries(world, source)
    ]
    properties = plain_properties(world.properties, label)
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
        taken.add(tile.path)
        yield entry, tile, place
    names = _maps_beside(source) if world.patterns else []
    for index, pattern in enumerate(world.patterns):
        place = f"{source}, `patterns[{index}]`"
        for entry in _matches(pattern, names, place):
            tile = source.follow(entry.file_name, place)
            if tile.path not in taken:
                taken.add(tile.path)
                yield entry, tile, place


def _maps_beside(source: Source) -> list[str]:
    try:
        names = [file.name for file in source.folder.iterdir()]
    except OSError as error:
        raise DataError(f"{source}: its folder cannot be listed: {error.strerror}.") from None
    return sorted(name for name in names if name.lower().endswith(MAP_ENDINGS))


def _matches(pattern: model.WorldPattern, names: list[str], place: str) -> Iterator[model.WorldMap]:
    try:
        # Tiled's dialect names a group without the P.
        regexp = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern.regexp))
    except (re.error, RecursionError, OverflowError) as error:
        raise DataError(f"{place}: `regexp` is not a regular expression: {error}.") from None
    if regexp.groups != 2:
        raise DataError(f"{place}: `regexp` needs two groups, for x and y, not {regexp.groups}.")
    for found in filter(None, map(regexp.search, names)):
        try:
            x = int(found[1]) * pattern.multiplier_x + pattern.offset_x
            y = int(found[2]) * pattern.multiplier_y + pattern.offset_y
        except (TypeError, ValueError):
            raise DataError(
                f'{place}: `regexp` finds no two numbers in "{found.string}".'
            ) from None
        yield model.WorldMap(
            file_name=found.string,
            x=x,
            y=y,
            width=pattern.map_width or _stride(pattern.multiplier_x),
            height=pattern.map_height or _stride(pattern.multiplier_y),
            layer=pattern.layer,
            distance=pattern.distance,
            picture=pattern.picture,
            bounds=pattern.bounds and _moved(pattern.bounds, x, y),
        )


def _stride(multiplier: float) -> float:
    """With a multiplier of 1 the names hold pixels, which say nothing of a map's size."""
    return 0.0 if abs(multiplier) == 1 else abs(multiplier)


def _bounds(entry: model.WorldMap, tile: Source, place: str) -> Bounds | None:
    if bounds := entry.bounds:
        if bounds[0] > bounds[2] or bounds[1] > bounds[3]:
            raise DataError(f"{place}: `bounds` are left, top, right and bottom, in that order.")
        return bounds
    if entry.width and entry.height:
        return _moved((0, 0, entry.width, entry.height), entry.x, entry.y)
    try:
        head = checked(read_document(tile, "map"), model.Map, str(tile))
        size = 0, 0, head.width * head.tilewidth, head.height * head.tileheight
        return _moved(TiledMap(tile).bounds() if head.infinite else size, entry.x, entry.y)
    except DataError:
        return None  # One bad tile must not close the world. It is reported when it is streamed.


def _moved(bounds: Bounds, x: float, y: float) -> Bounds:
    return bounds[0] + x, bounds[1] + y, bounds[2] + x, bounds[3] + y


def _relative(world: Source, tile: Source) -> str:
    """To the core, a leading slash would name a feature."""
    if not tile.name.startswith("/"):
        return tile.name
    return PurePath(os.path.relpath(tile.name, str(world.folder))).as_posix()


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
        data = playable(TiledMap(source.follow(level.map, str(source))))
    except DataError:
        return level.offset  # As above: streaming it makes this a fault, and the game goes on.
    starts = (
        each.position
        for each in data.objects
        if re.sub(r"[-_ ]", "", each.template).casefold() == "playerstart"
    )
    x, y = next(starts, data.free_spot) or (0.0, 0.0)
    return level.offset[0] + x, level.offset[1] + y
