"""Finding and reading maps: the one that a URL names, and the levels that are streamed into it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources.abc import Traversable
from pathlib import Path, PureWindowsPath

from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.base.errors import DataError
from gamefeatures.kernel.base.files import read_toml
from gamefeatures.kernel.base.names import normal_name, spelling_in
from gamefeatures.kernel.base.paths import file_at, is_file, local_file
from gamefeatures.kernel.base.requests import Job, SlowStep
from gamefeatures.kernel.data.decode import Place, decode_as
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.maps.map_data import LevelData, MapData, memory_of
from gamefeatures.maps.urls import GameUrl

OWN_FORMAT = ".toml"


@dataclass(frozen=True)
class MapFile:
    """Where a map is: in a feature, loose, or nowhere."""

    id: str
    """`/feature/map`, the path of a loose map, or nothing for the empty map."""
    feature: FeatureRecord | None = None
    path: str = ""
    """From the feature's folder, with forward slashes; or a loose map's own."""
    folder: str = ""
    """The path to its folder from that of the game's map, for a level that is named by a path."""

    @property
    def label(self) -> str:
        return f"{self.feature.name}/{self.path}" if self.feature else self.path or "the empty map"

    @property
    def ending(self) -> str:
        return PureWindowsPath(self.path).suffix.lower()

    def open(self) -> Traversable:
        if self.feature is None:
            return local_file(Path(self.path))
        return file_at(self.feature.files, self.path)

    def sibling(self, relative: str) -> "MapFile":
        """Return the map at a path from this one's folder."""
        joined = os.path.normpath(Path(self.path).parent / relative.replace("\\", "/"))
        path = PureWindowsPath(joined)
        if self.feature and (path.anchor or ".." in path.parts):
            raise DataError(f"{self.label} names {relative}, which is outside its feature.")
        folder = PureWindowsPath(self.folder, relative).parent.as_posix()
        own = path.as_posix() if self.feature else joined
        sibling = MapFile(relative, self.feature, own, folder)
        # Only the core's own format can name code, so only it may lead to more of the same.
        if self.ending not in ("", OWN_FORMAT) and sibling.ending == OWN_FORMAT:
            raise DataError(f"{self.label} cannot name {relative}, a map that could load code.")
        return sibling


@dataclass(frozen=True)
class Map:
    """A map that has been read."""

    file: MapFile
    place: Place
    data: MapData
    memory: int = 0
    hashes: dict[str, str] = field(default_factory=dict, compare=False)
    """Those of a loose map's files, once it is served."""

    @property
    def id(self) -> str:
        return self.file.id

    @property
    def shared_id(self) -> str:
        """What other people are told: of a loose map, the file's name without its folder."""
        return self.id if self.feature else PureWindowsPath(self.id).name

    @property
    def patch_target(self) -> str:
        """What patches know it by. A loose map takes none."""
        path = normal_name(self.file.path).rpartition(".")[0]
        return f"{self.feature.name}/{path}" if self.feature and path.startswith("maps/") else ""

    def name_of(self, index: int) -> str:
        """Return the name of one of its actors, counting `actors` and then `objects`."""
        actors = self.data.actors
        if index >= len(actors):
            return self.data.objects[index - len(actors)].name
        return str(actors[index].get(spelling_in(actors[index], "name"), ""))

    @property
    def memory_id(self) -> str:
        """What a game remembers it by: of a loose map, the names of its folder and its file."""
        return (
            self.id if self.feature or not self.id else "/".join(Path(self.id).resolve().parts[-2:])
        )

    @property
    def feature(self) -> FeatureRecord | None:
        return self.file.feature

    @property
    def size(self) -> int:
        """How many actors it has."""
        return len(self.data.actors) + len(self.data.objects)

    @property
    def levels(self) -> Sequence[LevelData]:
        return self.data.levels


def map_endings(features: FeatureRegistry) -> tuple[str, ...]:
    return (OWN_FORMAT, *features.providers("map_extensions"))


def parse_url(features: FeatureRegistry, text: str) -> GameUrl:
    """Read a game URL. The disk says whether a `%` in a loose map's path is an escape."""
    url = GameUrl.parse(text, map_endings(features))
    if url.file and "%" in text:
        literal = GameUrl.parse(text.replace("%", "%25"), map_endings(features)).file
        if literal != url.file and is_file(Path(literal)):
            if is_file(Path(url.file)):
                raise DataError(
                    f'Both "{literal}" and "{url.file}" exist. '
                    "For the first, write each % as %25. For the second, write it as it is."
                )
            return replace(url, file=literal)
    return url


def installed_map(features: FeatureRegistry, name: str) -> MapFile:
    feature, stem, file = features.library.find("maps", name, map_endings(features), short=True)
    path = "/".join(["maps", *stem.split("/")[:-1], file.name])
    return MapFile(f"/{feature.name}/{stem}", feature, path)


def level_file(features: FeatureRegistry, name: str, beside: MapFile) -> MapFile:
    return beside.sibling(name) if PureWindowsPath(name).suffix else installed_map(features, name)


def read_map(features: FeatureRegistry, url: GameUrl) -> Job[Map]:
    if not (url.file or url.map):
        return Map(MapFile(""), features.library.place(MapFile("").label), MapData())
    file = MapFile(url.file, None, url.file) if url.file else installed_map(features, url.map)
    read = yield from map_reader(features, file)
    found: Map = yield SlowStep(read, f"reading {file.label}")
    return found


def map_reader(features: FeatureRegistry, file: MapFile) -> Job[Callable[[], Map]]:
    """Load the plugin for a map's format, and return a function that any thread may call."""
    if file.ending != OWN_FORMAT:
        yield from features.load_providers("map_extensions", file.ending)
        if file.feature is not None:
            file.feature.paths_read.add(normal_name(file.path))
    return partial(_read, features, file)


def _read(features: FeatureRegistry, file: MapFile) -> Map:
    source, place = file.open(), features.library.place(file.label)
    if not is_file(source):
        raise DataError(f"There is no map at {file.label}: no such file.")
    if file.ending == OWN_FORMAT:
        data: object = decode_as(MapData, read_toml(source, file.label), place)
    else:
        root = file.feature and file.feature.files
        data = features.hooks.call("read_map", file=source, root=root)
    if not isinstance(data, MapData):
        raise place.error(f'no installed feature reads maps that end in "{file.ending}".')
    return Map(file, place, data, memory_of(data))
