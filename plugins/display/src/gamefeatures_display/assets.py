"""The bytes of pictures and sounds."""

from __future__ import annotations

from gamefeatures import Engine, read_bytes
from gamefeatures_topdown import ImageFile


def read_asset(engine: Engine, name: str) -> bytes:
    """Read a `feature/path`, with either slash and in any letter case, or a map's image."""
    if isinstance(name, ImageFile):
        return read_bytes(name.file, name)
    feature, _, path = name.replace("\\", "/").partition("/")
    return engine.features[feature].read(path)
