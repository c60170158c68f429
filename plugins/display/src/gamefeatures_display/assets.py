"""The bytes of pictures and sounds, and where features keep theirs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from pathlib import Path

from gamefeatures import Engine, Feature, GameFeaturesError, read_bytes
from gamefeatures_topdown import ImageFile


def read_asset(engine: Engine, name: str | bytes) -> bytes:
    """Read a `feature/path`, with either slash and in any letter case, or a map's image."""
    if isinstance(name, bytes):
        return name
    if isinstance(name, ImageFile):
        return read_bytes(name.file, name)
    feature, _, path = name.replace("\\", "/").partition("/")
    return engine.features[feature].read(path)


def folders_of(features: Iterable[Feature]) -> dict[str, Path]:
    """Return the folders by name, but not of those that are broken, or in a zip file."""
    folders = {}
    for feature in features:
        with contextlib.suppress(GameFeaturesError):
            if isinstance(feature.files, Path):
                folders[feature.name] = feature.files.absolute()
    return folders
