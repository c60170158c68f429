"""The plugin's answers to the core."""

from __future__ import annotations

from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING

from gamefeatures import MapData, hookimpl
from gamefeatures_tiled.loading import MAP_ENDINGS, TiledMap
from gamefeatures_tiled.playing import playable
from gamefeatures_tiled.sources import Source
from gamefeatures_tiled.worlds import WORLD_ENDING, playable_world

if TYPE_CHECKING:
    import click


@hookimpl
def gamefeatures_read_map(file: Traversable, root: Traversable | None) -> MapData | None:
    name = file.name.lower()
    if name.endswith(WORLD_ENDING):
        return playable_world(Source.of(file, root))
    if name.endswith(MAP_ENDINGS):
        return playable(TiledMap(Source.of(file, root)))
    return None


@hookimpl
def gamefeatures_commands() -> list[click.Command]:
    # A game that only reads maps should not pay for importing click and rich.
    from gamefeatures_tiled.show import show

    return [show]
