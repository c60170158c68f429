"""Tells whether two machines have the same loose map."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from gamefeatures.experiences.setup import listed
from gamefeatures.game.engine import Engine, core_of
from gamefeatures.game.game import Game, runner_of
from gamefeatures.game.sharing import shareable
from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, DataError, describe
from gamefeatures.kernel.base.files import files_read
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import is_file, local_file
from gamefeatures.kernel.discovery.data_files import compare, contents, short_hash
from gamefeatures.kernel.discovery.media import MEDIA_ENDINGS
from gamefeatures.maps.finding import MapFile, map_reader

_MOST_NAMED = 1000


def loose_map_files(game: Game) -> dict[str, str]:
    """Return a hash of each file of a game's loose map and its levels, by name.

    The result is empty if the map belongs to a feature.
    """
    if (plan := runner_of(game).plan) is None or not plan.url.file:
        return {}
    if not plan.map.hashes:  # Once for each reading, since a later edit may not be in the game.
        plan.map.hashes.update(_hashes(game.engine, plan.url.file)[0])
    return plan.map.hashes


def check_loose_map(engine: Engine, path: str, theirs: Mapping[str, str]) -> None:
    """Raise a DataError that names each file in which the map at `path` differs from `theirs`.

    `theirs` is what `loose_map_files` returned on the other machine.
    """
    ours, errors = _hashes(engine, path)
    if differences := compare(ours, theirs):
        name, cause = PureWindowsPath(path).name, shareable(errors[:1], engine, path)
        text = f"The files of the map {name} differ from those here: {listed(differences)}."
        raise DataError(" ".join([text, *cause]))


def _hashes(engine: Engine, path: str) -> tuple[dict[str, str], list[str]]:
    """Return the hashes, and what went wrong. A broken level must not stop a server."""
    root = _whole(local_file(Path(path)))
    files, errors = _read_all(engine, path)
    found: dict[str, list[str]] = {}
    for each in filter(is_file, {root, *map(_whole, files)}):
        if each.suffix.lower() not in MEDIA_ENDINGS:
            with contextlib.suppress(DataError):  # It is among the errors.
                digest = short_hash(contents(each))
                found.setdefault(_name(each, root.parent), []).append(digest)
    for name in sorted(found)[_MOST_NAMED:]:
        found.setdefault("a later file", []).extend(name + each for each in found.pop(name))
    return {name: short_hash(" ".join(sorted(e)).encode()) for name, e in found.items()}, errors


def _read_all(engine: Engine, path: str) -> tuple[set[Path], list[str]]:
    """Read a map and all its loose levels. That imports nothing which they name."""
    core, maps, seen = core_of(engine), [MapFile(path, None, path)], set[str]()
    files, errors = set[Path](), list[str]()
    for file in maps:
        read: set[Path] = set()
        try:
            if (real := os.path.realpath(str(file.open()))) not in seen:
                seen.add(real)
                reader = core.run(map_reader(core.features, file))
                with files_read() as read:
                    levels = reader().levels
                maps += [file.sibling(e.map) for e in levels if PureWindowsPath(e.map).suffix]
        except PLUGIN_ERRORS as error:
            errors.append(describe(error))
        files |= read
    return files, errors


def _whole(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _name(file: Path, folder: Path) -> str:
    """Outside the map's folder, the way to a file would give the user's folders away."""
    inside = file.is_relative_to(folder)
    name = file.relative_to(folder).as_posix() if inside else f".../{file.name}"
    return normal_name(name).encode(errors="backslashreplace").decode()
