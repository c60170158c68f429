"""Finds a feature's files that look like data, and that nothing will read."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import walk
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.manifest import MANIFEST

_OF_TOOLS = {"pyproject.toml", "gamefeatures.toml", "ruff.toml", "uv.toml", "pylock.toml"}
_NOT_THE_GAMES = {"docs", "examples", "tests"}
_MEANT_AS_TOML = (".toml.txt", ".tml", ".tom", ".tmol", ".yaml", ".yml", ".json")


def stray_files(
    feature: FeatureRecord,
    kinds: Sequence[str],
    map_endings: tuple[str, ...],
    used: Collection[str],
    all_kinds_known: bool,
) -> Iterator[str]:
    """Describe each stray file. `used` has the normal paths of those that other files name."""
    paths = {normal_name(path): path for path, _ in walk(feature.files)}
    others = tuple(p.removesuffix(MANIFEST) for p in paths if p.endswith(f"/{MANIFEST}"))
    # Code may read any file, so beside code only what nearly is the game's data counts.
    only_data = all_kinds_known and not any(path.endswith(".py") for path in paths)
    for normal, written in paths.items():
        path = PurePosixPath(normal)
        if normal in used or normal.startswith(others) or path.name in (MANIFEST, *_OF_TOOLS):
            continue
        if path.parts[0] in _NOT_THE_GAMES and path.parts[0] not in kinds:
            continue
        proper = _proper_path(path, kinds, map_endings)
        if proper is not None and proper not in paths:
            fix = f'Did you mean "{proper}"?'
        elif proper is None and only_data and path.suffix == ".toml":
            fix = f"Data is read from these folders: {', '.join(sorted(kinds))}."
        else:
            continue
        yield (
            f"{feature.name}/{written}: nothing will read this file. {fix} "
            "If code reads it, list it under [preload]."
        )


def _proper_path(
    path: PurePosixPath, kinds: Sequence[str], map_endings: tuple[str, ...]
) -> str | None:
    """Return where a file would be read, if its place or its name says what it is meant to be."""
    folders = path.parts[:-1] or (path.stem,)
    near = (k for each in folders for k in difflib.get_close_matches(each, kinds, 1, 0.85))
    if (kind := next(near, None)) is None:
        return None
    in_place = path.parts[0] == kind
    if path.name.endswith(map_endings if kind == "maps" else ".toml"):
        is_flat = kind in ("action_sets", "experiences", "tags")
        return str(path) if in_place and not is_flat else f"{kind}/{path.name}"
    if in_place and path.name.endswith(_MEANT_AS_TOML):
        return f"{kind}/{path.name.partition('.')[0]}.toml"
    return None
