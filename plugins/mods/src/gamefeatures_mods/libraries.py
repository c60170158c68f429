"""Makes the libraries of mods importable while they are needed, without touching `sys.path`."""

import importlib.metadata
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from gamefeatures import FeatureError, Scope


def project_name(name: str) -> str:
    """Return a distribution's name as a lock spells it."""
    return re.sub(r"[-_.]+", "-", name).lower()


class _Libraries:
    """The last of Python's finders, so that the host's own modules always come first."""

    def __init__(self) -> None:
        self.folders: dict[str, Path] = {}
        self.users: Counter[str] = Counter()
        self.stuck: dict[str, Path] = {}
        """Those with extension modules that have been imported. Python cannot unload these."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        above = fullname.split(".")[:-1]  # A namespace package may be shared with the host.
        places = [str(each.joinpath(*above)) for each in self.folders.values()]
        return PathFinder.find_spec(fullname, places)

    def find_distributions(
        self, context: importlib.metadata.DistributionFinder.Context
    ) -> Iterator[importlib.metadata.Distribution]:
        for name, folder in list(self.folders.items()):
            if context.name is None or project_name(context.name) == name:
                yield from map(importlib.metadata.PathDistribution, folder.glob("*.dist-info"))


_libraries = _Libraries()


def needs_restart(name: str, folder: Path) -> bool:
    """Return whether this process has another copy of a library, which it cannot let go of."""
    return (_libraries.folders.get(name) or _libraries.stuck.get(name, folder)) != folder


def use_library(scope: Scope, name: str, folder: Path) -> None:
    """Let `import` find what is in a library's folder, until `scope` closes."""
    if needs_restart(name, folder):
        raise FeatureError(
            f'It needs another version of the library "{name}" than the one that is in use. '
            "Restart the game."
        )
    if not _libraries.folders:
        sys.meta_path.append(_libraries)
    _libraries.folders[name] = folder
    _libraries.users[name] += 1
    scope.defer(lambda: _release(name))


def _release(name: str) -> None:
    _libraries.users[name] -= 1
    if _libraries.users[name]:
        return
    folder = _libraries.folders.pop(name)
    if not _libraries.folders:
        sys.meta_path.remove(_libraries)
    inside = f"{folder}{os.sep}"
    files = {key: _file_of(module) for key, module in list(sys.modules.items())}
    ours = {key: file for key, file in files.items() if file.startswith(inside)}
    if any(file.endswith(tuple(EXTENSION_SUFFIXES)) for file in ours.values()):
        _libraries.stuck[name] = folder
        return
    for key in ours:
        parent, _, child = key.rpartition(".")
        if parent in sys.modules and parent not in ours:
            vars(sys.modules[parent]).pop(child, None)
    for key in ours:
        del sys.modules[key]


def _file_of(module: object) -> str:
    """Read it without asking the module, which would wake one that loads lazily."""
    if not issubclass(type(module), ModuleType):
        return ""
    return str(object.__getattribute__(module, "__dict__").get("__file__") or "")
