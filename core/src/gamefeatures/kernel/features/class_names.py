"""Names classes by feature, so that a name outlasts a reload and never says what to import."""

import sys
from collections.abc import Callable
from typing import Any

from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.importer import lies_in

CORE = "gamefeatures"


class ClassNames:
    """A name is `feature:Class`, with `@module` after it if the class is in a submodule."""

    def __init__(self, catalog: Catalog, find_in_core: Callable[[str], type | None]) -> None:
        self._catalog, self._find_in_core = catalog, find_in_core
        self._packages: tuple[int, dict[str, str]] = (-1, {})

    def name_of(self, cls: type) -> str:
        package = module = cls.__module__
        if lies_in(module, CORE):
            return f"{CORE}:{vars(cls).get('state_name', cls.__qualname__)}"
        features = self._features_by_package()
        while package and package not in features:
            package = package.rpartition(".")[0]
        if not package:  # The host's, or a library's.
            return f"({module}):{cls.__qualname__}"
        inner = module[len(package) + 1 :]
        return f"{features[package]}:{cls.__qualname__}" + (f"@{inner}" if inner else "")

    def find(self, name: str) -> type | None:
        owner, _, rest = name.partition(":")
        path, _, inner = rest.partition("@")
        if owner == CORE:
            return self._find_in_core(path)
        feature = self._catalog.find(owner)
        if feature is None or not (package := feature.source.package):
            return None
        if found := _class_in(f"{package}.{inner}" if inner else package, path, package):
            return found
        moved = (
            _class_in(each, path, package) for each in sorted(sys.modules) if lies_in(each, package)
        )
        return next(filter(None, moved), None)

    def _features_by_package(self) -> dict[str, str]:
        if self._packages[0] != self._catalog.revision:
            found = {each.source.package: each.name for each in self._catalog}
            self._packages = self._catalog.revision, found
        return self._packages[1]


def _class_in(module: str, path: str, package: str) -> type | None:
    found: Any = sys.modules.get(module)
    for part in path.split("."):
        # Not getattr, with which some modules import what they are asked for.
        found = getattr(found, "__dict__", {}).get(part)
    return found if isinstance(found, type) and lies_in(found.__module__, package) else None
