"""`gamefeatures show`."""

import json
import logging
from pathlib import Path, PurePosixPath
from typing import Any

import click
import msgspec

from gamefeatures import DataError, local_file
from gamefeatures.commands import print_json, print_table
from gamefeatures_tiled.cells import filled
from gamefeatures_tiled.loading import Layer, TiledMap
from gamefeatures_tiled.objects import Object
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.worlds import WORLD_ENDING, read_world

log = logging.getLogger("gamefeatures")

Row = dict[str, Any]

_ONLY_IN_JSON = ("rotation", "visible", "text")


@click.command("show")
@click.argument("file", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.option("-v", "--verbose", is_flag=True, expose_value=False, help="Show the load log.")
def show(file: Path, as_json: bool) -> None:
    """List what a Tiled map or world holds."""
    source = Source.of(local_file(file), None)
    is_world = file.name.lower().endswith(WORLD_ENDING)
    summary = _world(source) if is_world else _map(TiledMap(source))
    if as_json:
        print_json(summary)
        return
    facts = {key: _cell(value) for key, value in summary.items() if not isinstance(value, list)}
    print_table("", ["", ""], [(_heading(key), text) for key, text in facts.items() if text])
    for name, rows in summary.items():
        if isinstance(rows, list) and rows:
            keys = [key for key in rows[0] if key not in _ONLY_IN_JSON]
            cells = ([_cell(row[key]) for key in keys] for row in rows)
            print_table(_heading(name), list(map(_heading, keys)), cells)


def _map(tiled: TiledMap) -> Row:
    data = tiled.data
    return {
        "orientation": data.orientation,
        "infinite": data.infinite,
        "size": (data.width, data.height),
        "tile_size": (data.tilewidth, data.tileheight),
        "properties": _plain(tiled.properties),
        "tilesets": [_tileset(tiled, first) for first in tiled.tilesets.uses],
        "tile_layers": [
            _layer(layer, tiles=sum(filled(chunk).count(1) for chunk in layer.chunks))
            for layer in tiled.layers
            if layer.data.type == "tilelayer"
        ],
        "image_layers": [
            _layer(layer, image=layer.picture and layer.picture.image)
            for layer in tiled.layers
            if layer.data.type == "imagelayer"
        ],
        "objects": [_object(item, layer) for layer in tiled.layers for item in layer.objects],
    }


def _tileset(tiled: TiledMap, first: int) -> Row:
    try:
        tileset = tiled.tilesets.starting_at(first)
    except DataError as error:
        log.warning("%s The map uses none of its tiles.", error)
        return {"name": "", "first_id": first, "file": None}
    return {"name": tileset.data.name, "first_id": first, "file": tileset.source.name}


def _layer(layer: Layer, **content: object) -> Row:
    return {
        "name": layer.data.name,
        **content,
        "offset": layer.style.offset,
        "visible": layer.style.visible,
        "properties": _plain(layer.properties),
    }


def _object(item: Object, layer: Layer) -> Row:
    data = item.data
    return {
        "id": data.id,
        "name": data.name,
        "class": data.type,
        "layer": layer.data.name,
        "shape": data.shape,
        "x": data.x,
        "y": data.y,
        "width": data.width,
        "height": data.height,
        "rotation": data.rotation,
        "visible": data.visible,
        "text": data.text.text if data.text else None,
        "properties": _plain(item.properties),
    }


def _world(source: Source) -> Row:
    world = read_world(source)
    maps = [
        {
            "name": level.name or PurePosixPath(level.map).stem,
            "file": level.map,
            "x": level.offset[0],
            "y": level.offset[1],
            "bounds": level.bounds,
            "layer": level.layer,
            "distance": level.distance,
            "picture": level.picture,
        }
        for level in world.levels
    ]
    return {"experience": world.experience, "map_count": len(maps), "maps": maps}


def _plain(properties: Row) -> Any:
    return msgspec.to_builtins(properties, enc_hook=str)


def _heading(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _cell(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
