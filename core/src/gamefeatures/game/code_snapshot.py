"""One version of some features' files and code, which can be put in place of another."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import replace

from gamefeatures.kernel.base.errors import FeatureError
from gamefeatures.kernel.data.tags import lineage
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.feature import Edition, FeatureRecord
from gamefeatures.kernel.discovery.importer import put_modules, take_modules, users_of
from gamefeatures.kernel.discovery.resolver import ordered


class CodeSnapshot:
    """What a reload replaces, as it is at this moment."""

    def __init__(self, features: Sequence[FeatureRecord], catalog: Catalog) -> None:
        self._catalog, self._packages = catalog, packages_of(features)
        self._editions = {each: _copied(each.edition) for each in features}
        self._modules = {name: each for name, each in sys.modules.items() if self.covers(name)}

    def covers(self, module: str) -> bool:
        return not self._packages.isdisjoint(lineage(module))

    def install(self) -> None:
        for package in self._packages:
            take_modules(package)
        put_modules(self._modules)
        for feature, edition in self._editions.items():
            feature.edition = _copied(edition)
        self._catalog.revision += 1


def forget_code(features: Sequence[FeatureRecord], catalog: Catalog) -> None:
    """Read the manifests again, and forget all else, so that what comes next is from the files."""
    for package in packages_of(features):
        take_modules(package)
    importlib.invalidate_caches()
    for feature in features:
        feature.edition = Edition(feature.read_manifest(), reloaded=True)
        feature.edition.code = feature.data_files.code()
        catalog.note_manifest(feature)


def with_dependents(feature: FeatureRecord, catalog: Catalog) -> list[FeatureRecord]:
    """Return a feature with the loaded ones that stand on it or share its code, in order."""
    needing, sharing = dict[str, list[FeatureRecord]](), dict[str, list[FeatureRecord]]()
    for other in (each for each in catalog if each.while_registered):
        for need in (*other.manifest.requires, *other.manifest.optional):
            needing.setdefault(need.name, []).append(other)
        for package in packages_of([other]):
            sharing.setdefault(package, []).append(other)
    group, unvisited = set[FeatureRecord](), [feature]
    while unvisited:
        group.add(member := unvisited.pop())
        unvisited += needing.pop(member.name, ())
        unvisited += (e for package in packages_of([member]) for e in sharing.pop(package, ()))
    return ordered(group)


def require_exclusive_code(
    features: Sequence[FeatureRecord], catalog: Catalog, user: object
) -> None:
    """Refuse code that another engine uses, and see that the rest is imported from its source."""
    catalog.activate_imports()
    for feature in features:
        for package in packages_of([feature]):
            if any(each is not user for each in users_of(package)):
                raise FeatureError(f"another engine in this process is using {package}.")
        catalog.mount_from_source(feature)


def packages_of(features: Sequence[FeatureRecord]) -> set[str]:
    mounted = {mount.name for each in features for mount in each.mounts}
    return ({each.code_root for each in features} | mounted) - {""}


def _copied(edition: Edition) -> Edition:
    """Unloading empties the tables, which an old version needs if it is to come back."""
    return replace(edition, action_lists={**edition.action_lists}, tables={**edition.tables})
