"""One version of some features' files and code, which can be put in place of another."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from gamefeatures.basics.errors import FeatureError
from gamefeatures.features.catalog import Catalog
from gamefeatures.features.feature import Feature
from gamefeatures.features.manifest import read_manifest
from gamefeatures.features.mounts import Mount, lies_in, put_modules, take_modules, users_of
from gamefeatures.features.resolver import ordered


class Edition:
    """What a reload replaces, as it is at this moment."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.packages = packages_of(features)
        self._states: dict[Feature, dict[str, Any]] = {
            each: {
                "_manifest": each._manifest,
                "_imported_version": each._imported_version,
                "_action_lists": dict(each._action_lists),
                "_tables": dict(each._tables),
            }
            for each in features
        }
        self._modules: dict[str, ModuleType] = {
            name: module
            for name, module in sys.modules.items()
            if any(lies_in(name, package) for package in self.packages)
        }

    def install(self, catalog: Catalog) -> None:
        for package in self.packages:
            take_modules(package)
        put_modules(self._modules)
        for feature, state in self._states.items():
            vars(feature).update(
                {k: v.copy() if isinstance(v, dict) else v for k, v in state.items()}
            )
            vars(feature).pop("_data_files", None)
        catalog.revision += 1


def start_afresh(features: Sequence[Feature], catalog: Catalog) -> None:
    """Read the manifests again, and forget all else, so that what comes next is from the files."""
    for package in packages_of(features):
        take_modules(package)
    importlib.invalidate_caches()
    for feature in features:
        feature._action_lists, feature._tables, feature._imported_version = {}, {}, ""
        feature._manifest = read_manifest(feature.files, feature.name)
    catalog.revision += 1


def with_dependents(feature: Feature, catalog: Catalog) -> list[Feature]:
    """Return a feature with the loaded ones that stand on it or share its code, in order."""
    group = [feature]
    for member in group:
        for other in catalog:
            needs = {each.name for each in (*other._manifest.requires, *other._manifest.optional)}
            related = member.name in needs or packages_of([member]) & packages_of([other])
            if related and other._while_registered and other not in group:
                group.append(other)
    return ordered(group)


def claim_code(features: Sequence[Feature], catalog: Catalog, loader: object) -> None:
    """Refuse code that another engine uses, and see that the rest is imported from its source."""
    catalog.bring_forward()
    for feature in features:
        for package in packages_of([feature]):
            if any(user is not loader for user in users_of(package)):
                raise FeatureError(f"another engine in this process is using {package}.")
        root = feature._code_root
        if root and not feature._mounts and isinstance(feature.files, Path):
            depth = feature._source.package.count(".") - root.count(".")
            folder = feature.files.resolve().joinpath(*[".."] * depth).resolve()
            feature._mounts.append(Mount.acquire(root, folder, may_shadow=True))
            catalog._mounted[feature] = None


def packages_of(features: Sequence[Feature]) -> set[str]:
    mounted = {mount.name for each in features for mount in each._mounts}
    return ({each._code_root for each in features} | mounted) - {""}
