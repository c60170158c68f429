"""`gamefeatures show`."""

import json
import re
import sys
from pathlib import Path, PurePosixPath
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gamefeatures_tiled.cells import gids
from gamefeatures_tiled.loading import Layer, TiledMap
from gamefeatures_tiled.model import ID_BITS
from gamefeatures_tiled.objects import Object
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.worlds import WORLD_ENDING, read_world

Row = dict[str, Any]

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_ONLY_IN_JSON = ("rotation", "visible", "text")


@click.command("show")
@click.argument("file", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.option("-v", "--verbose", is_flag=True, expose_value=False, help="Show the load log.")
def show(file: Path, as_json: bool) -> None:
    """List what a Tiled map or world holds."""
    source = Source.of(file, None)
    is_world = file.name.lower().endswith(WORLD_ENDING)
    summary = _world(source) if is_world else _map(TiledMap(source))
    if as_json:
        click.echo(json.dumps(summary, indent=2))
        return
    # A pipe has no width, and a name that is wrapped cannot be searched for.
    console = Console(width=None if sys.stdout.isatty() else 200)
    for key, value in summary.items():
        if not isinstance(value, list) and _cell(value):
            console.print(Text(f"{_heading(key)}: {_cell(value)}"))
    for key, rows in summary.items():
        if isinstance(rows, list) and rows:
            console.print(Text(f"\n{_heading(key)}", style="bold"))
            console.print(_table(rows))


def _map(tiled: TiledMap) -> Row:
    data = tiled.data
    return {
        "orientation": data.orientation,
        "infinite": data.infinite,
        "size": (data.width, data.height),
        "tile_size": (data.tilewidth, data.tileheight),
        "properties": tiled.properties,
        "tilesets": [
            {"name": tileset.data.name, "first_id": first, "file": tileset.source.name}
            for first, tileset in tiled.tilesets.by_first_id.items()
        ],
        "tile_layers": [
            _layer(
                layer, tiles=sum(gid & ID_BITS > 0 for each in layer.chunks for gid in gids(each))
            )
            for layer in tiled.layers
            if layer.data.type == "tilelayer"
        ],
        "image_layers": [
            _layer(layer, image=layer.image)
            for layer in tiled.layers
            if layer.data.type == "imagelayer"
        ],
        "objects": [_object(item, layer) for layer in tiled.layers for item in layer.objects],
    }


def _layer(layer: Layer, **content: object) -> Row:
    return {
        "name": layer.data.name,
        **content,
        "offset": layer.style.offset,
        "visible": layer.style.visible,
        "properties": layer.properties,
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
        "properties": item.properties,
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


def _table(rows: list[Row]) -> Table:
    keys = [k for k in rows[0] if k not in _ONLY_IN_JSON and any(_cell(row[k]) for row in rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for key in keys:
        table.add_column(_heading(key), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(row[key])) for key in keys))
    return table


def _heading(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _cell(value: object) -> str:
    """Return a value as text in which nothing from the file can steer a terminal."""
    if isinstance(value, tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, dict):
        value = ", ".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in value.items())
    elif isinstance(value, bool):
        value = "yes" if value else "no"
    elif isinstance(value, float):
        value = f"{value:.12g}"
    text = _CONTROL.sub(
        lambda found: f"\\x{ord(found[0]):02x}", "" if value is None else str(value)
    )
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
