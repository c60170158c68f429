"""One version of some features' files and code, which can be put in place of another."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import replace

from gamefeatures.kernel.base.errors import FeatureError
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.feature import Edition, FeatureRecord
from gamefeatures.kernel.discovery.importer import lies_in, put_modules, take_modules, users_of
from gamefeatures.kernel.discovery.resolver import ordered


class CodeSnapshot:
    """What a reload replaces, as it is at this moment."""

    def __init__(self, features: Sequence[FeatureRecord], catalog: Catalog) -> None:
        self._catalog, self._packages = catalog, packages_of(features)
        self._editions = {each: _copied(each.edition) for each in features}
        self._modules = {name: each for name, each in sys.modules.items() if self.covers(name)}

    def covers(self, module: str) -> bool:
        return any(lies_in(module, package) for package in self._packages)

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
    group = [feature]
    for member in group:
        for other in catalog:
            needs = {each.name for each in (*other.manifest.requires, *other.manifest.optional)}
            related = member.name in needs or packages_of([member]) & packages_of([other])
            if related and other.while_registered and other not in group:
                group.append(other)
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
