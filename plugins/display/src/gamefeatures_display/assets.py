"""The bytes of pictures, sounds and fonts, and where features keep theirs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from pathlib import Path

from gamefeatures import Engine, Feature, GameFeaturesError, Replacements, read_bytes
from gamefeatures_topdown import ImageFile


class Assets:
    """The reader of media, by `feature/path` in any spelling, or as a map names them."""

    def __init__(self, engine: Engine) -> None:
        self.replacements: Replacements | None = None
        """Those of the game that is shown."""
        self._engine = engine

    def replacement(self, name: str | bytes) -> str | None:
        if isinstance(name, bytes) or self.replacements is None:
            return None
        return self.replacements.get(name.file if isinstance(name, ImageFile) else name)

    def read(self, name: str | bytes) -> bytes:
        return self.read_original(self.replacement(name) or name)

    def read_original(self, name: str | bytes) -> bytes:
        if isinstance(name, bytes):
            return name
        if isinstance(name, ImageFile):
            return read_bytes(name.file, name)
        feature, _, path = name.replace("\\", "/").partition("/")
        return self._engine.features[feature].read(path)

    def label(self, name: str | bytes) -> str:
        """Return what an error should call a file."""
        if isinstance(name, bytes):
            return f"of {len(name):,} bytes"
        with contextlib.suppress(GameFeaturesError):  # The name may be the error.
            if other := self.replacement(name):
                return f"{other}, which replaces {name},"
        return name


def folders_of(features: Iterable[Feature]) -> dict[str, Path]:
    """Return the folders by name, but not of those that are broken, or in a zip file."""
    folders = {}
    for feature in features:
        with contextlib.suppress(GameFeaturesError):
            if isinstance(feature.files, Path):
                folders[feature.name] = feature.files.absolute()
    return folders
