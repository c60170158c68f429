"""Tells the features that change only what a player sees, hears and reads."""

import ast
from dataclasses import replace
from importlib.resources.abc import Traversable

from gamefeatures.kernel.base.files import read_bytes
from gamefeatures.kernel.base.paths import walk
from gamefeatures.kernel.discovery.data_files import DATA_ENDINGS
from gamefeatures.kernel.discovery.manifest import Manifest

_HARMLESS_KEYS = (
    *("name", "version", "description", "requires", "optional", "conflicts"),
    *("before", "side", "initial_state", "preload", "replaces"),
    *("title", "icon", "fonts", "authors", "homepage", "license", "hidden"),
)


def is_cosmetic(manifest: Manifest, files: Traversable) -> bool:
    """Return whether a feature holds replacements or translations, and no code or data."""
    if replace(Manifest(), **{key: getattr(manifest, key) for key in _HARMLESS_KEYS}) != manifest:
        return False
    found = {path.lower(): file for path, file in walk(files) if not path.startswith("tests/")}
    return bool(manifest.replaces or any(path.endswith(".po") for path in found)) and not any(
        is_code(file) if path.endswith(".py") else "/" in path and path.endswith(DATA_ENDINGS)
        for path, file in found.items()
    )


def is_code(file: Traversable) -> bool:
    """Return whether a Python file holds more than a docstring and comments."""
    try:
        module = ast.parse(read_bytes(file))
    except (SyntaxError, ValueError, RecursionError):
        return True
    return len(module.body) > (ast.get_docstring(module) is not None)
