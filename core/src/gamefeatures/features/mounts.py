"""Imports packages that are not installed, without touching `sys.path`, and forgets them again.

A process has one `sys.modules`, so mounts are shared through `sys.meta_path`. When two engines
mount one name from different folders, the one that imports next puts its own modules in front.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from weakref import WeakSet

from gamefeatures.basics.errors import FeatureError


class _SourceLoader(SourceFileLoader):
    """Never uses cached bytecode, which misses an edit of the same size in the same second."""

    def __init__(self, name: str, path: str, sources: dict[str, bytes]) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        source = self._sources[self.path] = self.get_data(self.path)
        return self.source_to_code(source, self.path)


class Mount:
    """One top-level package, found at `path`."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self._users = 0
        self._shelved: dict[str, ModuleType] = {}
        self._displaced: dict[str, ModuleType] = {}
        """Modules of this name that no mount imported. They come back when the last mount goes."""
        self._sources: dict[str, bytes] = {}

    @classmethod
    def acquire(cls, name: str, path: Path, may_shadow: bool) -> Mount:
        rivals = _mounts(name)
        mount = next((rival for rival in rivals if rival.path == path), None)
        if mount is None:
            taken_by = None if rivals or may_shadow else _importable_from(name)
            if taken_by not in (None, path):
                raise FeatureError(
                    f'{path} would be imported as "{name}", but Python already has a module of '
                    f"that name, at {taken_by}. Rename the folder."
                )
            mount = cls(name, path)
            mount.bring_forward()
        mount._users += 1
        return mount

    def release(self) -> None:
        self._users -= 1
        if self._users:
            return
        in_front = _mounts(self.name)[0] is self
        sys.meta_path.remove(self)
        heir = next(iter(_mounts(self.name)), None)
        if heir is not None:
            heir._displaced |= self._displaced
        if in_front:
            take_modules(self.name)
            sys.modules.update(heir._shelved if heir else self._displaced)

    def bring_forward(self) -> None:
        """Make this mount's modules the ones that `import` finds."""
        front = next(iter(_mounts(self.name)), None)
        if front is self:
            return
        if front is not None:
            front._shelved = take_modules(self.name)
        else:
            already_ours = _importable_from(self.name) == self.path
            self._displaced = take_modules(self.name)
            self._shelved = dict(self._displaced) if already_ours else {}
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        sys.meta_path.insert(0, self)
        sys.modules.update(self._shelved)

    def forget_if_edited(self) -> None:
        """Let the next import read the source again, if it has changed and only we use it."""
        if self._users == 1 and any(_read(path) != was for path, was in self._sources.items()):
            self.bring_forward()
            take_modules(self.name)
            self._sources.clear()
        importlib.invalidate_caches()

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] != self.name:
            return None
        spec = PathFinder.find_spec(fullname, path or [str(self.path.parent)])
        if spec is None and fullname == self.name:
            # The finder's list of that folder may be older than the package.
            importlib.invalidate_caches()
            spec = PathFinder.find_spec(fullname, [str(self.path.parent)])
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(fullname, spec.loader.path, self._sources)
        elif spec is not None and spec.origin is None and fullname == self.name:
            spec.submodule_search_locations = [str(self.path)]
        return spec


def users_of(package: str) -> WeakSet[object]:
    """Return the loaders that have an imported package loaded. The module itself holds the set."""
    module = sys.modules.get(package)
    users: WeakSet[object] = (
        vars(module).setdefault("__gamefeatures_users__", WeakSet()) if module else WeakSet()
    )
    return users


def _mounts(name: str) -> list[Mount]:
    return [each for each in sys.meta_path if isinstance(each, Mount) and each.name == name]


def take_modules(name: str) -> dict[str, ModuleType]:
    return {key: sys.modules.pop(key) for key in list(sys.modules) if key.partition(".")[0] == name}


def _importable_from(name: str) -> Path | str | None:
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return "an unknown place" if name in sys.modules else None
    if spec is None or spec.origin is None:  # Any folder on the path passes for a namespace.
        return None
    if not spec.has_location:
        return spec.origin
    origin = Path(spec.origin).resolve()
    return origin.parent if spec.submodule_search_locations else origin


def _read(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except OSError:
        return None
