"""A world's streaming keys, given as its properties: the only additions that Tiled saves."""

import logging
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from gamefeatures import DataError
from gamefeatures_tiled import model
from gamefeatures_tiled.documents import checked
from gamefeatures_tiled.loading import moved
from gamefeatures_tiled.names import name_key
from gamefeatures_tiled.properties import Properties, check_spellings

log = logging.getLogger("gamefeatures")


class WorldProperties:
    """A world's properties: `layers.NAME`, `MAP.KEY`, or `KEY` for all. The file's own keys win."""

    def __init__(self, world: model.World, properties: Properties, label: str) -> None:
        self._layers: dict[str, float] = {}
        self._maps: dict[str, dict[str, Any]] = {}
        self._unused: dict[str, str] = {}
        for name, value in _flattened(properties, ""):
            owner, _, key = name.rpartition(".")
            place = f'{label}, property "{name:.80}"'
            if name_key(owner) == "layers":
                self._layers[name_key(key)] = checked(value, model.Length, place)
            elif name_key(name) == "layers":
                raise DataError(f'{place}: give each layer a property, such as "layers.far".')
            elif (key := name_key(key)) in model.Streamed.__struct_fields__:
                parts = value.replace(",", " ").split() if key == "bounds" else value
                given = checked({key: parts}, model.Streamed, place)
                self._maps.setdefault(name_key(owner), {})[key] = getattr(given, key)
                self._unused[name_key(owner)] = place
        check_spellings(world.layers, f"{label}, `layers`")
        self._layers |= {name_key(name): distance for name, distance in world.layers.items()}
        self._unused.pop("", None)

    def completed(self, entry: model.WorldMap, names: tuple[str, ...]) -> model.WorldMap:
        """Fill in what an entry leaves out. Of the `names` of its map, the later ones win."""
        own: dict[str, Any] = {}
        for name in map(name_key, names):
            own |= self._maps.get(name, {})
            self._unused.pop(name, None)
        given = self._maps.get("", {}) | own
        layer = entry.layer or given.get("layer", "")
        of_layer = self._layers.get(name_key(layer))
        distances = entry.distance, own.get("distance"), of_layer, given.get("distance")
        bounds = given.get("bounds")
        return replace(
            entry,
            layer=layer,
            distance=next((each for each in distances if each is not None), None),
            picture=entry.picture or given.get("picture", ""),
            bounds=entry.bounds or (bounds and moved(bounds, entry.x, entry.y)),
        )

    def report_unused(self) -> None:
        for place in self._unused.values():
            log.warning("%s: the world has no such map, so it is ignored.", place)


def _flattened(properties: Properties, prefix: str) -> Iterator[tuple[str, str]]:
    """Yield each value that is not empty as text. A class's members get dotted names."""
    for name, value in properties.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif text := " ".join(map(str, value)) if isinstance(value, list) else str(value).strip():
            yield prefix + name, text
