"""The features that an engine knows of, by name."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from gamefeatures.basics.errors import FeatureError, GameFeaturesError, did_you_mean
from gamefeatures.basics.names import normal_name
from gamefeatures.features.feature import Feature, FeatureState
from gamefeatures.features.manifest import read_manifest
from gamefeatures.features.mounts import (
    Mount,
    imported_versions,
    is_free,
    lies_in,
    take_modules,
    users_of,
)
from gamefeatures.features.sources import Source, installed_sources

log = logging.getLogger("gamefeatures")


class Catalog:
    def __init__(self, new_feature: Callable[[Source], Feature]) -> None:
        self.revision = 0
        """Changes whenever the set of registered manifests does, so that indexes can follow."""
        self.dormant: set[Feature] = set()
        """Features that are only being looked at. Their code cannot be imported."""
        self._new_feature = new_feature
        self._features: dict[str, Feature] = {}
        self._mounted: dict[Feature, None] = {}
        self._unread: dict[Feature, None] = {}
        """Installed features that are registered only when something needs to know of them."""

    def __iter__(self) -> Iterator[Feature]:
        return iter([self._features[name] for name in sorted(self._features)])

    def find(self, name: str) -> Feature | None:
        feature = self._features.get(normal_name(name))
        if feature is not None and feature in self._unread:
            self._read(feature)
        return feature

    def get(self, name: str) -> Feature:
        feature = self.find(name)
        if feature is None:
            raise FeatureError(f'The feature "{name}" is not installed.{self.advice(name)}')
        return feature

    def advice(self, name: str) -> str:
        return f"{did_you_mean(name, self._features)} `gamefeatures list` shows what is installed."

    def registered(self) -> list[Feature]:
        self.read_all()
        return self.already_registered()

    def already_registered(self) -> list[Feature]:
        """Those that are left out provide nothing, and declare no kind of data and no redirect."""
        return [feature for feature in self if feature._level is not FeatureState.INSTALLED]

    def read_all(self) -> bool:
        """Register every feature that was left until needed, and return whether there was one."""
        unread = list(self._unread)
        for feature in unread:
            self._read(feature)
        return bool(unread)

    def _read(self, feature: Feature) -> None:
        self._unread.pop(feature, None)
        try:
            self.register(feature, on_request=False)
        except GameFeaturesError as error:
            log.info("%s", error)

    def discover(self) -> list[Feature]:
        """Match what is installed now, and return the features that are new or read afresh."""
        installed = installed_sources()
        for feature in self:
            if feature._source.installed and feature._while_registered is None:
                del self._features[feature.name]
        self._unread.clear()
        found = []
        for name in sorted(installed.keys() - self._features.keys()):
            first, *rivals = installed[name]
            feature = self._features[name] = self._new_feature(first)
            feature._rivals = rivals
            found.append(feature)
            if first.can_wait and not rivals:
                self._unread[feature] = None
            else:
                self._read(feature)
        self.revision += 1
        for feature in found:
            self._forget_outdated_code(feature)
        return found

    def add(self, sources: Sequence[Source], dormant: bool) -> list[Feature]:
        """Register the features that a URL led to: all of them, or none."""
        before = self._features.copy()
        try:
            return [self._add(source, dormant) for source in sources]
        except BaseException:
            for feature in self:
                if before.get(feature.name) is not feature:
                    self.unregister(feature)
            self._features = before
            raise

    def register(self, feature: Feature, *, on_request: bool = True) -> Feature:
        """Read a feature's manifest, unless that is done. A failed one is read again."""
        retry = feature.error is not None and feature._while_loaded is None
        if feature._level is not FeatureState.INSTALLED and not retry:
            return feature
        try:
            if feature._rivals:
                claimants = sorted(each.origin() for each in (feature._source, *feature._rivals))
                raise FeatureError(f"{' and '.join(claimants)} claim its name. Uninstall one.")
            feature._manifest = read_manifest(feature.files, feature.name)
        except GameFeaturesError as cause:
            error = FeatureError(f'The feature "{feature.name}" cannot be registered: {cause}')
            feature._update(error=error)
            raise error from None
        feature._tables.clear()
        vars(feature).pop("_data_files", None)
        self.revision += 1
        if retry and not self._shares_loaded_code(feature):
            for mount in feature._mounts:
                mount.forget_if_edited()
        if on_request or feature._manifest.initial_state != "installed":
            feature._update(FeatureState.REGISTERED)
        return feature

    def unregister(self, feature: Feature) -> None:
        self._mounted.pop(feature, None)
        while feature._mounts:
            feature._mounts.pop().release()
        self.dormant.discard(feature)
        feature._action_lists.clear()
        feature._imported_version = ""
        feature._update(FeatureState.INSTALLED)
        if not feature._source.installed:
            del self._features[feature.name]
        self.revision += 1

    def bring_forward(self) -> None:
        """Make `import` find this engine's packages, whatever other engines have mounted."""
        for feature in list(self._mounted):
            for mount in feature._mounts:
                mount.bring_forward()

    def note_import(self, feature: Feature) -> None:
        """Fix a feature's version as that of its imported code, and refuse code that got mixed."""
        running = imported_versions(feature._code_root, self._installed_versions(feature))
        feature._imported_version = running.get(feature.name) or feature._installed_version()
        for name, path in feature._source.packages.items():
            if name in sys.modules:
                self._check_package_is_free(feature, name, path)

    def _installed_versions(self, feature: Feature) -> dict[str, str]:
        """Code holds on to the classes of the features that it requires, so they count too."""
        known = filter(None, map(self._features.get, (feature.name, *feature.requires)))
        return {each.name: each._installed_version() for each in known if each._source.installed}

    def _forget_outdated_code(self, feature: Feature) -> None:
        is_imported = feature._source.package.partition(".")[0] in sys.modules
        if is_imported and not users_of(feature._code_root):
            installed = self._installed_versions(feature)
            if imported_versions(feature._code_root, installed) != installed:
                take_modules(feature._code_root)

    def _add(self, source: Source, dormant: bool) -> Feature:
        known = self.find(source.name)
        if known is not None and _same_files(known, source):
            if known in self.dormant and not dormant:
                self.mount(known)
            return self.register(known)
        if known is not None and (known._while_registered or not known._source.installed):
            raise FeatureError(
                f"{known._source.origin()} and {source.origin()} both claim the name "
                f'"{known.name}". Unregister or rename one.'
            )
        feature = self._features[source.name] = self._new_feature(source)
        self.register(feature)
        if known is not None:
            log.warning("%s takes the place of the installed %s.", source.origin(), known.name)
            feature._replaces_installed = True
        self.dormant.add(feature)
        if not dormant:
            self.mount(feature)
        return feature

    def mount(self, feature: Feature) -> None:
        """Let a dormant feature's code be imported."""
        source = feature._source
        others = self._features.values() if source.packages else ()
        installed = {each._code_root for each in others if each._source.installed}
        for name, path in source.packages.items():
            may_shadow = feature._replaces_installed or name in installed
            if lies_in(source.package, name):
                self._check_package_is_free(feature, name, path)
            elif self._other_owner(name, path) or not (may_shadow or is_free(name, path)):
                continue  # Many wheels ship a `tests`. It matters only once it is imported.
            feature._mounts.append(mount := Mount.acquire(name, path, may_shadow))
            mount.distribution = source.distribution
            self._mounted[feature] = None
        self.dormant.discard(feature)

    def _other_owner(self, package: str, path: Path) -> Feature | None:
        mounts = ((each, mount) for each in list(self._mounted) for mount in each._mounts)
        return next((each for each, m in mounts if m.name == package and m.path != path), None)

    def _check_package_is_free(self, feature: Feature, package: str, path: Path) -> None:
        if other := self._other_owner(package, path):
            raise FeatureError(
                f'{other.name} and {feature.name} would both be imported as "{package}". '
                f"Rename {path}."
            )

    def _shares_loaded_code(self, feature: Feature) -> bool:
        return any(
            other._while_loaded and set(other._mounts) & set(feature._mounts) for other in self
        )


def _same_files(feature: Feature, source: Source) -> bool:
    try:
        return Path(str(feature.files)).resolve() == source.files()
    except GameFeaturesError:
        return False
