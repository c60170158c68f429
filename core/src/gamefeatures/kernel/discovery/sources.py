"""Where a feature's files and code are, and the finding of installed features."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import logging
import os
import site
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib.machinery import SourceFileLoader
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import cast

import importlib_metadata

from gamefeatures.kernel.base.errors import DataError, FeatureError, describe
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.discovery.importer import MOUNTS
from gamefeatures.kernel.discovery.manifest import MANIFEST

log = logging.getLogger("gamefeatures")

ENTRY_POINTS = "gamefeatures.features"
# Which of these importlib-metadata raises depends on the damage, and on its version.
BAD_METADATA = (OSError, ValueError, TypeError, LookupError, AttributeError)


class GoneError(DataError):
    """No feature is at the path that a URL names."""


@dataclass(frozen=True)
class ModPlaces:
    """Where an engine's mods are looked for."""

    project_file: Path
    """The project's `gamefeatures.toml`. It need not exist. Files that list mods lie beside it."""
    folder: Path | None
    """The folder into which the player drops mods, or None if the project's `mods` names none."""
    cache: Path
    """The folder for what can be made again, such as unpacked archives."""


@dataclass(frozen=True)
class Mod:
    """What makes a feature a player's mod: on unless disabled, and skipped if it is broken."""

    stamp: object
    """Any value that is different once the mod's files have been replaced."""
    has_code: Callable[[], bool]
    """Returns whether the mod has code.

    If it has none, nothing of it is imported, and its files may name only the classes of the core
    and of features.
    """
    open: Callable[[Scope], Iterable[str]] = lambda scope: ()
    """Makes the mod's libraries importable until the scope that it is given closes.

    It returns the names of the other mods that this one imports.
    """
    problem: str = ""
    """Why the mod cannot be used at all. Empty if it can."""


@dataclass(frozen=True)
class Source:
    """Where one feature's files and code are. What is slow to find out is given as a function."""

    name: str
    """The feature's name, as `normal_name` spells it."""
    package: str
    """The import name of its Python package. Empty if it has no code."""
    origin: Callable[[], str]
    """Returns where it came from, for messages: a path, or a distribution and its version."""
    files: Callable[[], Traversable]
    """Returns the folder that holds its `feature.toml`."""
    version: Callable[[], str] | None = None
    """Returns its version. This is None for a loose folder, whose manifest gives the version."""
    packages: Mapping[str, Path] = field(default_factory=dict)
    """The path of each package or module that is not on `sys.path`, by its import name."""
    distribution: importlib_metadata.Distribution | None = None
    """The metadata of the distribution, wheel or project that holds it. None for a folder."""
    check_requirements: Callable[[], None] | None = None
    """Raises if the libraries that it needs are missing. None if there is nothing to check."""
    installed: bool = False
    """Whether it was found among the entry points of Python's environment."""
    mod: Mod | None = None
    """What makes it a player's mod, or None for any other feature."""
    read_again: Callable[[], Source] | None = None
    """For a loose folder with no code: returns its source as it is now, when it may have some."""


def installed_sources() -> dict[str, list[Source]]:
    """Find every installed feature, importing none. A name may have several claimants."""
    found: dict[str, list[Source]] = {}
    for entry in _entry_points():
        source = Source(
            name=normal_name(entry.name),
            package=entry.value,
            origin=partial(_distribution, entry),
            files=partial(_package_files, entry.value),
            version=partial(_version, entry, entry.name),
            installed=True,
            distribution=cast(importlib_metadata.Distribution | None, entry.dist),
        )
        found.setdefault(source.name, []).append(source)
    return found


def _entry_points() -> Iterable[importlib_metadata.EntryPoint]:
    try:
        return _entry_points_while(tuple(_installation()))
    except BAD_METADATA:
        pass  # That call gives up at the first damaged distribution, even one that is no feature.
    found: dict[str, importlib_metadata.EntryPoints] = {}
    for each in importlib_metadata.distributions():
        try:
            found.setdefault(normal_name(each.name), each.entry_points.select(group=ENTRY_POINTS))
        except BAD_METADATA as error:
            where = getattr(each, "_path", "a distribution")
            log.warning("The metadata of %s is damaged, and skipped: %s", where, describe(error))
    return [entry for entries in found.values() for entry in entries]


@lru_cache(1)
def _entry_points_while(installation: object) -> importlib_metadata.EntryPoints:
    """This reads a file of every distribution, which would be a third of an engine's start."""
    return importlib_metadata.entry_points(group=ENTRY_POINTS)


def _installation() -> Iterator[object]:
    """Yield what differs once a distribution has been installed, changed or removed."""
    yield from (each for each in sys.meta_path if each is not MOUNTS)
    for place in map(str, sys.path):
        files = [place]  # It may be an archive.
        with contextlib.suppress(OSError, ValueError):
            infos = (name for name in os.listdir(place or ".") if name.lower().endswith("-info"))  # noqa: PTH208
            files = [f"{place or '.'}/{name}/entry_points.txt" for name in infos]
        for file in files:
            try:
                status = os.stat(file)  # noqa: PTH116
                yield file, status.st_ino, status.st_mtime_ns, status.st_size
            except (OSError, ValueError):
                yield file


def notice_new_installs() -> None:
    _entry_points_while.cache_clear()
    # An editable install is a new .pth file, which Python reads only when it starts.
    for entry in list(sys.path):
        if entry and Path(entry).name in ("site-packages", "dist-packages"):
            site.addsitedir(entry)
    importlib.invalidate_caches()


def package_parts(package: str) -> list[str]:
    parts = package.split(".")
    if not all(part.isidentifier() for part in parts):
        raise DataError(f'A feature\'s entry point names a package, which "{package}" is not.')
    return parts


def _package_files(package: str) -> Traversable:
    """Find an installed package's files without importing it, or any package above it."""
    top, *rest = package_parts(package)
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.submodule_search_locations:
        raise FeatureError(f'Its entry point names "{package}", which is no installed package.')
    files: Traversable
    if type(spec.loader) is SourceFileLoader:  # The usual case, for which a reader is slow.
        files = Path(spec.submodule_search_locations[0])
    elif get_reader := getattr(spec.loader, "get_resource_reader", None):
        files = get_reader(top).files()
    else:  # A package with no __init__.py.
        folders = [Path(folder) for folder in spec.submodule_search_locations]
        files = max(folders, key=lambda folder: folder.joinpath(*rest, MANIFEST).is_file())
    return files.joinpath(*rest) if rest else files


def _distribution(entry: importlib_metadata.EntryPoint) -> str:
    try:
        return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
    except BAD_METADATA:
        return entry.value


def _version(entry: importlib_metadata.EntryPoint, name: str) -> str:
    """An upgrade deletes the metadata that was found, so look for what is there now."""
    try:
        return entry.dist.version if entry.dist else "0"
    except BAD_METADATA:
        current = (each for each in _entry_points() if each.name == name and each.dist)
        return next((_version(each, "") for each in current), "0")
