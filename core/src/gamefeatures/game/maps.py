"""From a URL to the map that it names."""

import os
from dataclasses import dataclass
from functools import partial
from importlib.resources.abc import Traversable
from pathlib import Path

from gamefeatures.basics.decode import Place, decode_as
from gamefeatures.basics.errors import DataError
from gamefeatures.basics.files import read_toml
from gamefeatures.basics.urls import GameUrl
from gamefeatures.features.feature import Feature
from gamefeatures.features.requests import Job, Work
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.world.maps import MapData

OWN_FORMAT = ".toml"


@dataclass(frozen=True)
class Map:
    id: str
    """`/feature/map`, the path of a loose map, or nothing for the empty map."""
    feature: Feature | None
    place: Place
    data: MapData

    @property
    def size(self) -> int:
        """How many actors it has."""
        return len(self.data.actors) + len(self.data.objects)


def map_endings(features: FeatureSubsystem) -> tuple[str, ...]:
    return (OWN_FORMAT, *features._providers("map_extensions"))


def read_map(features: FeatureSubsystem, url: GameUrl) -> Job[Map]:
    library = features._library
    file: Traversable
    if url.host:
        raise DataError(f'"{url}" names a server, and no installed feature can join one.')
    if url.file:
        feature, file, map_id, label = None, Path(url.file), url.file, url.file
        if not os.path.isfile(url.file):  # noqa: PTH113 - Path.is_file raises on a long name.
            raise DataError(f"There is no map at {url.file}: no such file.")
    elif url.map:
        feature, stem, file = library.find("maps", url.map, map_endings(features), short=True)
        map_id, label = f"/{feature.name}/{stem}", f"{feature.name}/maps/{file.name}"
    else:
        return Map("", None, library.place("the empty map"), MapData())
    ending, place = Path(file.name).suffix.lower(), library.place(label)
    read = partial(_read_own_format, file, place)
    if ending != OWN_FORMAT:
        yield from features._load_providers("map_extensions", ending)
        read = partial(features._hooks.ask, "read_map", file=file, root=feature and feature.files)
    data = yield Work(read, f"reading {label}")
    if not isinstance(data, MapData):
        raise place.error(f'no installed feature reads maps that end in "{ending}".')
    return Map(map_id, feature, place, data)


def _read_own_format(file: Traversable, place: Place) -> MapData:
    return decode_as(MapData, read_toml(file, place.file), place)
