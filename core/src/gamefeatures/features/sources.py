"""Where a feature's files and code are: in a distribution, a folder, a project or a wheel."""

from __future__ import annotations

import importlib
import importlib.util
import logging
import os
import re
import site
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import importlib_metadata

from gamefeatures.basics.errors import DataError, FeatureError, describe
from gamefeatures.basics.files import read_toml
from gamefeatures.basics.names import normal_name
from gamefeatures.features.manifest import FEATURE_NAME, MANIFEST, has_manifest, read_manifest

log = logging.getLogger("gamefeatures")

ENTRY_POINTS = "gamefeatures.features"
# Which of these importlib-metadata raises depends on the damage, and on its version.
_BAD_METADATA = (OSError, ValueError, TypeError, LookupError, AttributeError)
# The keys that concern other features too, and what could hide them: UTF-16, or an escape.
_URGENT = re.compile(rb"initial.state|provides|redirects|data|\x00|\\")


@dataclass(frozen=True)
class Source:
    """Callables stand for what is slow to find out and that an unused feature never needs."""

    name: str
    package: str
    origin: Callable[[], str]
    files: Callable[[], Traversable]
    version: Callable[[], str] | None = None
    """None for a loose folder, whose manifest gives the version."""
    packages: Mapping[str, Path] = field(default_factory=dict)
    """Top-level packages that are not on `sys.path`, and so must be mounted."""
    installed: bool = False
    can_wait: bool = False
    """Whether nothing in its manifest matters until someone asks for the feature."""


def installed_sources() -> dict[str, list[Source]]:
    """Find every installed feature, importing none. A name may have several claimants."""
    found: dict[str, list[Source]] = {}
    for entry in _entry_points():
        source = Source(
            name=normal_name(entry.name),
            package=entry.value,
            origin=partial(_distribution, entry),
            files=partial(_package_files, entry.value),
            version=partial(_version, entry),
            installed=True,
            can_wait=_can_wait(entry),
        )
        found.setdefault(source.name, []).append(source)
    return found


def _entry_points() -> Iterable[importlib_metadata.EntryPoint]:
    try:
        return importlib_metadata.entry_points(group=ENTRY_POINTS)
    except _BAD_METADATA:
        pass  # That call gives up at the first damaged distribution, even one that is no feature.
    found: dict[str, importlib_metadata.EntryPoints] = {}
    for each in importlib_metadata.distributions():
        try:
            found.setdefault(normal_name(each.name), each.entry_points.select(group=ENTRY_POINTS))
        except _BAD_METADATA as error:
            where = getattr(each, "_path", "a distribution")
            log.warning("The metadata of %s is damaged, and skipped: %s", where, describe(error))
    return [entry for entries in found.values() for entry in entries]


def _can_wait(entry: importlib_metadata.EntryPoint) -> bool:
    """A look at the bytes costs a tenth of parsing them. In any doubt, the answer is no."""
    try:
        folder = entry.dist.locate_file(entry.value.replace(".", "/")) if entry.dist else None
        with open(f"{folder}{os.sep}{MANIFEST}", "rb", buffering=0) as file:  # noqa: PTH123
            text = file.read(2**16).lower()
        has_tag_files = "tags" in map(str.lower, os.listdir(str(folder)))  # noqa: PTH208
    except (OSError, AttributeError, TypeError, ValueError):
        return False
    return len(text) < 2**16 and not (has_tag_files or _URGENT.search(text))


def notice_new_installs() -> None:
    # An editable install is a new .pth file, which Python reads only when it starts.
    for entry in list(sys.path):
        if entry and Path(entry).name in ("site-packages", "dist-packages"):
            site.addsitedir(entry)
    importlib.invalidate_caches()


def folder_sources(folder: Path) -> list[Source]:
    """Read a package folder, or the features of a project folder, which is left unbuilt."""
    if has_manifest(folder):
        name = read_manifest(folder, str(folder)).name or folder.name
        if not FEATURE_NAME.fullmatch(name):
            raise DataError(f"{folder / MANIFEST} needs a `name`: {name!r} cannot be a feature's.")
        has_code = next(folder.rglob("*.py"), None) is not None
        packages = {folder.name: folder} if has_code else {}
        package = folder.name if has_code else ""
        return [
            Source(normal_name(name), package, lambda: str(folder), lambda: folder, None, packages)
        ]
    if (folder / "pyproject.toml").is_file():
        return _project_sources(folder)
    raise DataError(
        f"{folder} is not a feature: it holds neither {MANIFEST} nor pyproject.toml. "
        f"An empty {MANIFEST} is enough to make it one."
    )


def unpacked_wheel_sources(root: Path, wheel: str) -> list[Source]:
    metadata = next(root.glob("*.dist-info"), None)
    if metadata is None:
        raise DataError(f"{wheel} is not a wheel: it has no .dist-info folder.")
    distribution = importlib_metadata.Distribution.at(metadata)
    try:
        entries = {e.name: e.value for e in distribution.entry_points.select(group=ENTRY_POINTS)}
        version = distribution.version
    except _BAD_METADATA as error:
        raise DataError(f"{wheel} has damaged metadata: {describe(error)}.") from None
    packages = {
        path.stem: path
        for path in sorted(root.iterdir())
        if path.stem.isidentifier() and path.suffix == ("" if path.is_dir() else ".py")
    }
    return _unlisted_sources(wheel, entries, version, packages)


def _project_sources(folder: Path) -> list[Source]:
    label = str(folder / "pyproject.toml")
    table = read_toml(folder / "pyproject.toml", label)
    entries = _dig(table, "project", "entry-points", ENTRY_POINTS)
    if not (isinstance(entries, dict) and all(isinstance(v, str) for v in entries.values())):
        entries = {}
    listed = _dig(table, "tool", "hatch", "build", "targets", "wheel", "packages")
    places = [folder / str(path) for path in listed] if isinstance(listed, list) else []
    roots = [_dig(table, "tool", "setuptools", "package-dir", "") or "src", "."]
    for package in entries.values():
        places += [folder / str(root) / package.partition(".")[0] for root in roots]
    packages = {place.name: place for place in reversed(places) if place.is_dir()}
    return _unlisted_sources(label, entries, str(_dig(table, "project", "version") or 0), packages)


def _unlisted_sources(
    origin: str, entries: Mapping[str, str], version: str, packages: Mapping[str, Path]
) -> list[Source]:
    if not entries:
        raise DataError(
            f'{origin} names no feature. Add `name = "package"` under '
            f'[project.entry-points."{ENTRY_POINTS}"] in its pyproject.toml.'
        )

    def source(name: str, package: str) -> Source:
        top, *rest = _package_parts(package)
        if not FEATURE_NAME.fullmatch(name):
            raise DataError(f"{origin}: {name!r} cannot be a feature's name.")
        if top not in packages:
            raise DataError(f'{origin} names the package "{package}", but does not hold it.')
        files = packages[top].joinpath(*rest)
        return Source(
            normal_name(name), package, lambda: origin, lambda: files, lambda: version, packages
        )

    return [source(name, package) for name, package in entries.items()]


def _package_parts(package: str) -> list[str]:
    parts = package.split(".")
    if not all(part.isidentifier() for part in parts):
        raise DataError(f'A feature\'s entry point names a package, which "{package}" is not.')
    return parts


def _package_files(package: str) -> Traversable:
    """Find an installed package's files without importing it, or any package above it."""
    top, *rest = _package_parts(package)
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    if spec is None or not spec.submodule_search_locations:
        raise FeatureError(f'Its entry point names "{package}", which is no installed package.')
    files: Traversable
    if get_reader := getattr(spec.loader, "get_resource_reader", None):
        files = get_reader(top).files()
    else:  # A package with no __init__.py.
        folders = [Path(folder) for folder in spec.submodule_search_locations]
        files = max(folders, key=lambda folder: folder.joinpath(*rest, MANIFEST).is_file())
    return files.joinpath(*rest) if rest else files


def _distribution(entry: importlib_metadata.EntryPoint) -> str:
    try:
        return f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.value
    except _BAD_METADATA:
        return entry.value


def _version(entry: importlib_metadata.EntryPoint) -> str:
    try:
        return entry.dist.version if entry.dist else "0"
    except _BAD_METADATA:
        return "0"


def _dig(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table
