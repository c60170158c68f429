"""Tells whether a mod can run code."""

import os
from pathlib import Path

from gamefeatures import GameFeaturesError
from gamefeatures.modding import is_code

_COMPILED = (".pyc", ".pyw", ".pyd", ".pth", ".so", ".dylib", ".dll")


def holds_code(path: Path) -> bool:
    """Return whether a file is, or a folder holds, anything that Python could run."""
    if not path.is_dir():
        return _runs(path)
    for folder, inner, files in os.walk(path):
        inner[:] = [name for name in inner if name not in ("__pycache__", ".git")]
        links = (Path(folder, name).is_symlink() for name in inner)  # They may lead anywhere.
        if any(links) or any(_runs(Path(folder, name)) for name in files):
            return True
    return False


def _runs(file: Path) -> bool:
    name = file.name.lower()
    try:
        return name.endswith(_COMPILED) or (name.endswith(".py") and is_code(file))
    except GameFeaturesError:
        return True
