"""The maker's `gamefeatures.toml` as players get it, with the files that it names."""

import hashlib
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec
import tomlkit

from gamefeatures import GameFeaturesError, local_file, normal_name
from gamefeatures_bundle.making.distributions import Files

_SECRET = re.compile(r"pass(word|phrase)|secret|token|credential|(api|access|private)_?key")
# People paste passwords that hold `/`, `@` or spaces.
_LOGIN = re.compile(r"(?<=://)(?:[^/\s:]+:.*[^/]|[^/\s]+)@|[?&]password=[^?&#\s]*", re.IGNORECASE)
_HOME_OR_DRIVE = re.compile(r"[A-Za-z]:[/\\]|~[/\\]|\\\\|file:")
_FILES_OF_THE_MACHINE = {("net", each) for each in ("certificate", "key", "maps", "trust")}


class ShippedProject:
    """What a bundle keeps of a project: no secret, no path, and nothing of absent features."""

    def __init__(self, project: Any, folder: Path, name: str, features: Collection[str]) -> None:
        self.id: str = project.id or _id_of(name)
        self.left_out: list[str] = []
        self._features, self._folder = features, folder
        self._files: Files = {}
        unsaid = msgspec.to_builtins(type(project)())
        table = {k: v for k, v in msgspec.to_builtins(project).items() if v != unsaid[k]}
        for key in ("features", "mods", "host_game"):
            table.pop(key, None)
        for key in table.keys() & {"icon", "backdrop"}:
            table[key] = self._take(table[key], key)
        table["fonts"] = [self._take(e, f"font{at}") for at, e in enumerate(project.fonts)]
        table["mod_indexes"] = [self._index(e, at) for at, e in enumerate(project.mod_indexes)]
        table["order"] = self._present(project.order)
        table["experiences"] = {
            key: self._layer(msgspec.to_builtins(layer), f"experiences.{key}.")
            for key, layer in project.experiences.items()
            if self._has(key) or "/" not in key
        }
        table["experiences"] = {key: each for key, each in table["experiences"].items() if each}
        table["first_map"] = self._without_login(project.first_map, "first_map")
        self._table = self._layer(table, "") | {"id": self.id}

    def files(self, loose_features: Collection[str]) -> Files:
        """Return the project file, which lists these folders, and the files beside it."""
        text = tomlkit.dumps(self._table | {"features": sorted(loose_features)})
        return self._files | {"gamefeatures.toml": text.encode()}

    def _take(self, path: str, stem: str) -> str:
        name = stem + PurePath(path).suffix
        self._files[name] = local_file(self._folder / path)
        return name

    def _index(self, place: str, number: int) -> str:
        if (place := place.strip()).lower().startswith("file:"):
            place = url2pathname(urlsplit(place).path)
        elif "://" in place:
            return self._without_login(place, "mod_indexes")
        if not (folder := local_file(self._folder / Path(place).expanduser())).is_dir():
            raise GameFeaturesError(f'`mod_indexes` names "{place}", which is not a folder.')
        for wheel in (*folder.glob("*.whl"), *folder.glob("*/*.whl")):
            self._files[f"index{number}/{wheel.name}"] = wheel
        self._files[f"index{number}/README.txt"] = b"Mods that players can install.\n"
        return f"./index{number}"

    def _without_login(self, url: str, key: str) -> str:
        if _LOGIN.search(url):
            self.left_out.append(f"the password in {key}")
        url = _LOGIN.sub("", url)
        return url if "?" in url else url.replace("&", "?", 1)

    def _has(self, name: str) -> bool:
        return normal_name(name.partition("/")[0]) in (*self._features, "*", "gamefeatures")

    def _present(self, names: Collection[str]) -> list[str]:
        return [each for each in names if self._has(each)]

    def _layer(self, layer: dict[str, Any], where: str) -> dict[str, Any]:
        for key in ("enable", "disable"):
            layer[key] = self._present(layer.get(key, ()))
        for key in ("settings", "patches"):
            tables = {
                target: dict(self._public(table, target, f"{where}{key}.{target}"))
                for target, table in layer.get(key, {}).items()
                if self._has(target) or (key == "patches" and "/" not in target)
            }
            layer[key] = {target: table for target, table in tables.items() if table}
        return {key: value for key, value in layer.items() if value not in (None, "", [], {})}

    def _public(self, table: dict[str, Any], owner: str, where: str) -> Iterator[tuple[str, Any]]:
        for key, value in table.items():
            is_file = (normal_name(owner), normal_name(key)) in _FILES_OF_THE_MACHINE
            if is_file or self._is_private(key, value):
                self.left_out.append(f"{where}.{key}")
            else:
                yield key, value

    def _is_private(self, key: str, value: Any) -> bool:
        if isinstance(value, dict):
            return any(self._is_private(f"{key}.{name}", each) for name, each in value.items())
        if isinstance(value, list | tuple):
            return any(self._is_private(key, each) for each in value)
        if not isinstance(value, str):
            return normal_name(key).endswith("password")
        # "/shooter_maps/warehouse" is a map, and no path.
        is_path = value.startswith("/") and "/" in value[1:] and not self._has(value[1:])
        is_place = is_path or _HOME_OR_DRIVE.match(value) or _LOGIN.search(value)
        return bool(is_place or _SECRET.search(normal_name(key)))


def _id_of(name: str) -> str:
    """The project's own default would change with the maker's folder, and lose players' saves."""
    plain = re.sub(r"[^a-z0-9]+", "_", name.lower())[:40]
    return plain if name.isascii() else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
