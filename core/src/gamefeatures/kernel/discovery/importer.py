"""Imports packages that are not installed, without touching `sys.path`, and forgets them again.

A process has one `sys.modules`, so mounts are shared through `sys.meta_path`. When two engines
mount one name from different folders, the one that imports next puts its own modules in front.
"""

from __future__ import annotations

import importlib
import importlib.util
import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader, all_suffixes
from pathlib import Path
from types import CodeType, ModuleType
from weakref import WeakSet

from importlib_metadata import Distribution, DistributionFinder

from gamefeatures.kernel.base.errors import FeatureError
from gamefeatures.kernel.data.tags import lineage
from gamefeatures.kernel.discovery.running_script import use_running_script

_TURN = threading.RLock()


class _SourceLoader(SourceFileLoader):
    """Never uses cached bytecode, which misses an edit of the same size in the same second."""

    def __init__(self, name: str, path: str, sources: dict[str, bytes]) -> None:
        super().__init__(name, path)
        self._sources = sources

    def get_code(self, fullname: str) -> CodeType:
        source = self._sources[self.path] = self.get_data(self.path)
        return _compiled(source, self.path)


@lru_cache(1024)
def _compiled(source: bytes, path: str) -> CodeType:
    """A reload imports every module of a feature again, and few of them have changed."""
    return compile(source, path, "exec", dont_inherit=True)


class Mount:
    """One package or module, found at `path`. A dotted name lies in a namespace package."""

    moves = 0
    """Counts the changes of which mount is in front."""
    rivals = 0
    """Counts the mounts beyond the first of each name."""
    """Counts the changes among mounts that share a name."""

    def __init__(self, name: str, path: Path) -> None:
        self.name = name
        self.path = path
        self.distribution: Distribution | None = None
        self._users = 0
        self._shelved: dict[str, ModuleType] = {}
        self._displaced: dict[str, ModuleType] = {}
        """Modules of this name that no mount imported. They come back when the last mount goes."""
        self._sources: dict[str, bytes] = {}

    @classmethod
    def acquire(cls, name: str, path: Path, may_shadow: bool) -> Mount:
        rivals = mounts_of(name)
        mount = next((rival for rival in rivals if rival.path == path), None)
        if mount is None:
            taken_by = None if rivals or may_shadow else _importable_from(name)
            if taken_by not in (None, path):
                raise FeatureError(
                    f'{path} would be imported as "{name}", but Python already has a module of '
                    f"that name, at {taken_by}. Rename the folder."
                )
            mount = cls(name, path)
            Mount.rivals += bool(rivals)
            with import_turn():
                mount.activate_imports()
        mount._users += 1
        Mount.moves += bool(rivals)
        return mount

    def release(self) -> None:
        self._users -= 1
        if self._users:
            return
        in_front = mounts_of(self.name)[0] is self
        MOUNTS.remove(self)
        heir = next(iter(mounts_of(self.name)), None)
        if heir is not None:
            Mount.rivals -= 1
            Mount.moves += 1
            heir._displaced |= self._displaced
        if in_front:
            take_modules(self.name)
            put_modules(heir._shelved if heir else self._displaced)
        _forget_empty_namespaces(self.name)

    def activate_imports(self) -> None:
        """Make this mount's modules the ones that `import` finds."""
        front = next(iter(mounts_of(self.name)), None)
        if front is self:
            return
        if front is not None:
            Mount.moves += 1
            front._shelved = take_modules(self.name)
        else:
            already_ours = self.path in (_importable_from(self.name), _namespace_of(self.name))
            self._displaced = take_modules(self.name)
            self._shelved = dict(self._displaced) if already_ours else {}
        MOUNTS.put_in_front(self)
        put_modules(self._shelved)

    def forget_if_edited(self) -> None:
        """Let the next import read the source again, if it has changed and only we use it."""
        if self._users == 1 and any(_read(path) != was for path, was in self._sources.items()):
            self.activate_imports()
            take_modules(self.name)
            self._sources.clear()
        importlib.invalidate_caches()

    def find_spec(self, fullname: str, path: Sequence[str] | None) -> ModuleSpec | None:
        spec = self._own_spec() if fullname == self.name else PathFinder.find_spec(fullname, path)
        if spec and not use_running_script(spec) and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(fullname, spec.loader.path, self._sources)
        return spec

    def _own_spec(self) -> ModuleSpec | None:
        if not self.path.is_dir():
            return importlib.util.spec_from_file_location(self.name, self.path)
        starts = (self.path / f"__init__{suffix}" for suffix in all_suffixes())
        if start := next(filter(Path.is_file, starts), None):
            return importlib.util.spec_from_file_location(self.name, start)
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = [str(self.path)]
        return spec


def import_turn() -> AbstractContextManager[object]:
    """While engines share a name, keep each from moving modules as another's thread imports."""
    return _TURN if Mount.rivals else nullcontext()


class _Mounts:
    """The finder of all mounts. With one for each, every import would have to ask them all."""

    def __init__(self) -> None:
        self.by_name: dict[str, list[Mount]] = {}
        """The one in front comes first."""
        self._namespaces = Counter[str]()

    def put_in_front(self, mount: Mount) -> None:
        if mount in mounts_of(mount.name):
            self.remove(mount)
        self.by_name[mount.name] = [mount, *mounts_of(mount.name)]
        self._namespaces.update([*lineage(mount.name)][1:])
        sys.meta_path[:] = [self, *(each for each in sys.meta_path if each is not self)]

    def remove(self, mount: Mount) -> None:
        if others := [each for each in self.by_name.pop(mount.name) if each is not mount]:
            self.by_name[mount.name] = others
        self._namespaces.subtract([*lineage(mount.name)][1:])
        if not self.by_name:
            sys.meta_path.remove(self)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        found = (m.find_spec(fullname, path) for e in lineage(fullname) for m in mounts_of(e))
        if (spec := next(filter(None, found), None)) or not self._namespaces[fullname]:
            return spec
        # Installed packages may share the namespace.
        return PathFinder.find_spec(fullname, path) or ModuleSpec(fullname, None, is_package=True)

    def find_distributions(self, context: DistributionFinder.Context) -> Iterator[Distribution]:
        """Answer `importlib.metadata` by name only: a scan would take the feature for installed."""
        mounts = [*self.by_name.values()] if context.name else list[list[Mount]]()
        for each in filter(None, (mount.distribution for e in reversed(mounts) for mount in e)):
            from packaging.utils import canonicalize_name

            if canonicalize_name(context.name or "") == canonicalize_name(each.name):
                yield each


MOUNTS = _Mounts()


def lies_in(module: str, package: str) -> bool:
    """Return whether a module is that package, or is somewhere inside it."""
    return module == package or module.startswith(f"{package}.")


def is_free(name: str, path: Path) -> bool:
    """Return whether mounting a name would hide nothing that Python has, or has imported."""
    return bool(mounts_of(name)) or (
        name not in sys.modules and _importable_from(name) in (None, path)
    )


def users_of(package: str) -> WeakSet[object]:
    """Return the loaders that have an imported package loaded. The module itself holds the set."""
    module = sys.modules.get(package)
    users: WeakSet[object] = (
        vars(module).setdefault("__gamefeatures_users__", WeakSet()) if module else WeakSet()
    )
    return users


def imported_versions(package: str, versions: dict[str, str]) -> dict[str, str]:
    """Return the versions that were installed when a package was imported: at first, these."""
    module = sys.modules.get(package)
    found: dict[str, str] = (
        vars(module).setdefault("__gamefeatures_versions__", {}) if module else {}
    )
    return {name: found.setdefault(name, version) for name, version in versions.items()}


def mounts_of(name: str) -> list[Mount]:
    return MOUNTS.by_name.get(name, [])


def take_modules(name: str) -> dict[str, ModuleType]:
    """Take a package and its modules out of `sys.modules`, and return them."""
    parent, _, child = name.rpartition(".")
    if parent in sys.modules:
        vars(sys.modules[parent]).pop(child, None)
    alike = [key for key in list(sys.modules) if name in key]  # Far quicker than `lies_in`.
    return {key: sys.modules.pop(key) for key in alike if lies_in(key, name)}


def put_modules(modules: Mapping[str, ModuleType]) -> None:
    sys.modules.update(modules)
    for name, module in modules.items():
        parent, _, child = name.rpartition(".")
        if parent in sys.modules and parent not in modules:
            setattr(sys.modules[parent], child, module)


def _forget_empty_namespaces(name: str) -> None:
    while (name := name.rpartition(".")[0]) in sys.modules:
        in_use = any(key.startswith(f"{name}.") for key in list(sys.modules))
        if not in_use and getattr(sys.modules[name], "__file__", None) is None:
            take_modules(name)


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


def _namespace_of(name: str) -> Path | None:
    """Return the folder of an imported package that has no `__init__.py`, if it has just one."""
    folders = {Path(each).resolve() for each in getattr(sys.modules.get(name), "__path__", ())}
    return folders.pop() if len(folders) == 1 else None


def _read(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except OSError:
        return None
