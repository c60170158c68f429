"""The sources of features that are not installed: a package folder, a project folder or a wheel."""

from __future__ import annotations

import inspect
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import importlib_metadata

from gamefeatures.kernel.base.errors import DataError, describe
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.discovery.manifest import (
    FEATURE_NAME,
    MANIFEST,
    has_manifest,
    read_manifest,
)
from gamefeatures.kernel.discovery.sources import (
    BAD_METADATA,
    ENTRY_POINTS,
    GoneError,
    Source,
    package_parts,
)
from gamefeatures.packages.unbuilt import PYPROJECT, UnbuiltProject


def folder_sources(folder: Path, typed_name: str) -> list[Source]:
    """Return the features in a folder that holds a `feature.toml` or a `pyproject.toml`.

    `typed_name` is the name by which the user knows the folder, which for a link is the link's. A
    feature whose manifest gives no name gets that one.
    """
    if has_manifest(folder):
        return [_package_source(folder, typed_name)]
    if (folder / PYPROJECT).is_file():
        project = UnbuiltProject(folder)
        return _sources(str(folder / PYPROJECT), project, project.features, project.code)
    raise GoneError(
        f"{folder} is not a feature: it holds neither {MANIFEST} nor {PYPROJECT}. "
        f"An empty {MANIFEST} is enough to make it one."
    )


def wheel_sources(root: Path, wheel: str, *, of_player: bool = False) -> list[Source]:
    """Return the features of a wheel that is unpacked in `root`. Errors call it `wheel`.

    A wheel with no feature is a DataError, unless it is `of_player`: a mod may bring libraries.
    """
    held = [root / name for name in sorted(os.listdir(root))]  # noqa: PTH208
    try:
        info = [each for each in held if each.name.endswith(".dist-info")]
        distribution = importlib_metadata.PathDistribution(info[0])
        entries = {e.name: e.value for e in distribution.entry_points.select(group=ENTRY_POINTS)}
        if not of_player:
            distribution.version  # noqa: B018
    except BAD_METADATA as error:
        raise DataError(f"{wheel} has damaged metadata: {describe(error)}.") from None
    return _sources(wheel, distribution, entries, held) if entries or not of_player else []


def _package_source(folder: Path, typed_name: str) -> Source:
    name = read_manifest(folder, str(folder)).name or typed_name
    if not FEATURE_NAME.fullmatch(name):
        raise DataError(f"{folder / MANIFEST} needs a `name`: {name!r} cannot be a feature's.")
    return _named_source(folder, name, typed_name)


def _named_source(folder: Path, name: str, typed_name: str) -> Source:
    source = Source(normal_name(name), "", lambda: str(folder), lambda: folder)
    if not any(folder.rglob("*.py")):
        return replace(source, read_again=partial(_named_source, folder, name, typed_name))
    # A download or a link may have renamed the folder, and its files may use either name.
    own = name.replace("-", "_")
    package = typed_name if typed_name.isidentifier() or typed_name == name else own
    packages = dict.fromkeys(filter(FEATURE_NAME.fullmatch, (package, own, folder.name)), folder)
    return replace(source, package=package, packages=packages)


def _sources(
    origin: str,
    distribution: importlib_metadata.Distribution,
    entries: Mapping[str, str],
    top_level: Sequence[Path],
) -> list[Source]:
    if not entries:
        raise DataError(
            f'{origin} names no feature. Add `name = "package"` under '
            f'[project.entry-points."{ENTRY_POINTS}"] in its {PYPROJECT}.'
        )
    packages = dict(_importable(top_level, "", list(entries.values())))

    def check() -> None:
        from gamefeatures.packages.requirements import check_requirements  # Slow to import.

        check_requirements(distribution, origin)

    def source(name: str, package: str) -> Source:
        parts = package_parts(package)
        if not FEATURE_NAME.fullmatch(name):
            raise DataError(f"{origin}: {name!r} cannot be a feature's name.")
        root = next((each for each in packages if f"{package}.".startswith(f"{each}.")), None)
        if root is None:
            raise DataError(f'{origin} names the package "{package}", but does not hold it.')
        files = packages[root].joinpath(*parts[root.count(".") + 1 :])
        return Source(
            normal_name(name),
            package,
            origin=lambda: origin,
            files=lambda: files,
            version=lambda: distribution.version,
            packages=packages,
            distribution=distribution,
            check_requirements=check,
        )

    return [source(name, package) for name, package in entries.items()]


def _importable(
    paths: Sequence[Path], prefix: str, features: Sequence[str]
) -> Iterator[tuple[str, Path]]:
    """Yield modules and packages by name, but for a namespace package what it holds."""
    for path in paths:
        stem = path.name if path.is_dir() else inspect.getmodulename(path) or ""
        if not stem.isidentifier() or stem == "__pycache__":
            continue
        name = prefix + stem
        holds_a_feature = any(each.startswith(f"{name}.") for each in features)
        if holds_a_feature and name not in features and not (path / "__init__.py").exists():
            yield from _importable(sorted(path.glob("*")), f"{name}.", features)
        else:
            yield name, path
