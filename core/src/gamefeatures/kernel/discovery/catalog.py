"""The features that an engine knows of, by name."""

import contextlib
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from gamefeatures.kernel.base.errors import FeatureError, GameFeaturesError, did_you_mean
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.discovery.feature import FeatureRecord, FeatureState
from gamefeatures.kernel.discovery.importer import (
    Mount,
    import_turn,
    imported_versions,
    is_free,
    lies_in,
    mounts_of,
    take_modules,
    users_of,
)
from gamefeatures.kernel.discovery.manifest import BLANK, Unparsed, fetch_manifest
from gamefeatures.kernel.discovery.sources import Source, installed_sources

log = logging.getLogger("gamefeatures")

T = TypeVar("T")


class Catalog:
    """Registers features, installed or loose, and mounts the code of the loose ones."""

    def __init__(self, new_feature: Callable[[Source], FeatureRecord]) -> None:
        self.revision = 0
        """Changes whenever the set of registered manifests does, so that indexes can follow."""
        self.dormant: set[FeatureRecord] = set()
        """Features that are only being looked at. Their code cannot be imported."""
        self.refused: dict[str, str] = {}
        """The mods whose names are taken, each with the reason."""
        self._moves = -1
        self._new_feature = new_feature
        self._features: dict[str, FeatureRecord] = {}
        self._mounted: dict[FeatureRecord, None] = {}
        self._mount_names = Counter[str]()
        self._having = {"data": set[str](), "provides": set[str]()}

    def __iter__(self) -> Iterator[FeatureRecord]:
        return iter([self._features[name] for name in sorted(self._features)])

    def find(self, name: str) -> FeatureRecord | None:
        return self._features.get(normal_name(name))

    def get(self, name: str) -> FeatureRecord:
        feature = self.find(name)
        if feature is None:
            raise FeatureError(f'The feature "{name}" is not installed.{self.advice(name)}')
        return feature

    def advice(self, name: str) -> str:
        return f"{did_you_mean(name, self._features)} `gamefeatures list` shows what is installed."

    def registered(self) -> list[FeatureRecord]:
        return [feature for feature in self if feature.level is not FeatureState.INSTALLED]

    def having(self, key: Literal["data", "provides"]) -> list[FeatureRecord]:
        """Return the registered features whose manifests use a key, without looking at the rest."""
        known = filter(None, map(self._features.get, sorted(self._having[key])))
        return [each for each in known if each.level is not FeatureState.INSTALLED]

    def note_manifest(self, feature: FeatureRecord) -> None:
        """Let the indexes follow a manifest that has been read."""
        self.revision += 1
        for key, names in self._having.items():
            if getattr(feature.manifest, key) != getattr(BLANK, key):
                names.add(feature.name)

    def discover(self) -> list[FeatureRecord]:
        """Match what is installed now, and return the features that are new or read afresh."""
        installed = installed_sources()
        for feature in self:
            if feature.source.installed and feature.while_registered is None:
                del self._features[feature.name]
        found = []
        for name in sorted(installed.keys() - self._features.keys()):
            first, *rivals = installed[name]
            feature = self._features[name] = self._new_feature(first)
            feature.rivals = rivals
            found.append(feature)
        # Taking all through one step before the next is a third quicker, by the processor's caches.
        folders = _each_that_can(lambda each: each.files, found)
        fetched = _each_that_can(lambda each: fetch_manifest(folders[each], each.name), folders)
        for feature in found:
            try:
                self.register(feature, on_request=False, fetched=fetched.get(feature))
            except GameFeaturesError as error:
                log.info("%s", error)
        self.revision += 1
        vars(self).pop("_installed_packages", None)
        for feature in found:
            self._forget_outdated_code(feature)
        return found

    def add(self, sources: Sequence[Source], dormant: bool) -> list[FeatureRecord]:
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

    def add_mod(self, source: Source, dormant: bool, is_off: bool) -> None:
        """Know a mod, even a broken one. It never takes another feature's place."""
        if known := self.find(source.name):
            if _same_files(known, source):  # The project's `features` lists it too.
                return
            self.refused[source.name] = (source.mod and source.mod.problem) or (
                f"{source.origin()} has the same name as {known.source.origin()}, which the game "
                "uses instead."
            )
            return
        feature = self._features[source.name] = self._new_feature(source)
        if dormant:
            self.dormant.add(feature)

        def register() -> None:
            with contextlib.suppress(GameFeaturesError):  # A game that wants it will say why.
                self.register(feature)

        feature.register_later = register
        if not is_off:
            register()

    def add_for_check(self, source: Source) -> None:
        """Know a mod as an ordinary feature: off unless enabled, and never skipped."""
        assert source.mod is not None
        if self.find(source.name):  # The author has named another copy of it.
            return
        if source.mod.problem:
            raise FeatureError(source.mod.problem)
        feature = self._add(replace(source, mod=None), dormant=True)
        feature.while_open = feature.new_scope()
        source.mod.open(feature.while_open)
        self.mount(feature)

    def open_mod(self, feature: FeatureRecord) -> None:
        """Let a mod's code be imported. One that is off costs the process's imports nothing."""
        if (mod := feature.source.mod) is None or feature.while_open or feature in self.dormant:
            return
        feature.while_open = feature.new_scope()
        self.revision += bool(feature.manifest.redirects)
        try:
            for other in filter(None, map(self.find, mod.open(feature.while_open))):
                self.open_mod(other)
            if mod.has_code():
                self._mount(feature)
        except BaseException:
            self.close_mod(feature)
            raise

    def close_mod(self, feature: FeatureRecord) -> None:
        self._unmount(feature)
        scope, feature.while_open = feature.while_open, None
        if scope is not None:
            scope.close()
            self.revision += bool(feature.manifest.redirects)

    def register(
        self, feature: FeatureRecord, *, on_request: bool = True, fetched: Unparsed | None = None
    ) -> FeatureRecord:
        """Read a feature's manifest, unless that is done. A failed one is read again."""
        feature.register_later = None
        retry = feature.error is not None and feature.while_loaded is None
        if feature.level is not FeatureState.INSTALLED and not retry:
            return feature
        try:
            if feature.source.mod and feature.source.mod.problem:
                raise FeatureError(feature.source.mod.problem)
            if feature.rivals:
                claimants = sorted(each.origin() for each in (feature.source, *feature.rivals))
                raise FeatureError(f"{' and '.join(claimants)} claim its name. Uninstall one.")
            feature.edition.manifest = feature.read_manifest(fetched)
            if retry:
                self.notice_first_code(feature)
        except GameFeaturesError as cause:
            what = "cannot be used" if feature.source.mod else "cannot be registered"
            error = FeatureError(f'The feature "{feature.name}" {what}: {cause}')
            feature.update(error=error)
            raise error from None
        feature.edition.tables.clear()
        feature.edition.data_files = feature.edition.cosmetic = feature.edition.code = None
        self.note_manifest(feature)
        if retry and not self._shares_loaded_code(feature):
            for mount in feature.mounts:
                mount.forget_if_edited()
        if on_request or feature.manifest.initial_state != "installed":
            feature.update(FeatureState.REGISTERED)
        return feature

    def unregister(self, feature: FeatureRecord) -> None:
        feature.register_later = None
        self.close_mod(feature)
        self.dormant.discard(feature)
        feature.edition.action_lists.clear()
        feature.edition.imported_version = ""
        feature.update(FeatureState.INSTALLED)
        if not feature.source.installed:
            del self._features[feature.name]
        self.revision += 1

    def activate_imports(self) -> None:
        """Make `import` find this engine's packages, whatever other engines have mounted."""
        if self._moves != Mount.moves:
            with import_turn():
                for feature in list(self._mounted):
                    for mount in feature.mounts:
                        mount.activate_imports()
                self._moves = Mount.moves

    def notice_first_code(self, feature: FeatureRecord) -> bool:
        """Mount a loose folder that held only data, if it has code now. Return whether it has."""
        old = feature.source
        # A player has been told that such a mod runs no code.
        if old.mod or not old.read_again or not (new := old.read_again()).package:
            return False
        feature.source = new
        try:
            if feature not in self.dormant:
                self._mount(feature)
        except FeatureError:
            self._unmount(feature)
            feature.source = old
            raise
        vars(feature).pop("code_root", None)
        self.revision += 1
        return True

    def mount_from_source(self, feature: FeatureRecord) -> None:
        """Import an installed feature from its source from now on: bytecode can miss an edit."""
        root = feature.code_root
        if root and not (feature.mounts or feature.source.mod) and isinstance(feature.files, Path):
            depth = feature.source.package.count(".") - root.count(".")
            folder = feature.files.resolve().joinpath(*[".."] * depth).resolve()
            feature.mounts.append(Mount.acquire(root, folder, may_shadow=True))
            self._mount_names[root] += 1
            self._mounted[feature] = None

    def note_import(self, feature: FeatureRecord) -> None:
        """Fix a feature's version as that of its imported code, and refuse code that got mixed."""
        running = imported_versions(feature.code_root, self._installed_versions(feature))
        feature.edition.imported_version = running.get(feature.name) or feature.installed_version()
        for name, path in feature.source.packages.items():
            if name in sys.modules:
                self._check_package_is_free(feature, name, path)

    def has_package(self, name: str) -> bool:
        """Return whether a package is that of an installed feature, or is mounted for one."""
        return self._mount_names[name] > 0 or name in self._installed_packages

    @cached_property
    def _installed_packages(self) -> set[str]:
        return {each.code_root for each in self._features.values() if each.source.installed}

    def _installed_versions(self, feature: FeatureRecord) -> dict[str, str]:
        """Code holds on to the classes of the features that it requires, so they count too."""
        known = filter(None, map(self._features.get, (feature.name, *feature.requires)))
        return {each.name: each.installed_version() for each in known if each.source.installed}

    def _forget_outdated_code(self, feature: FeatureRecord) -> None:
        is_imported = feature.source.package.partition(".")[0] in sys.modules
        if is_imported and not users_of(feature.code_root):
            installed = self._installed_versions(feature)
            if imported_versions(feature.code_root, installed) != installed:
                take_modules(feature.code_root)

    def _add(self, source: Source, dormant: bool) -> FeatureRecord:
        known = self.find(source.name)
        if known is not None and _same_files(known, source):
            if known in self.dormant and not dormant:
                self.mount(known)
            return self.register(known)
        if known is not None and known.source.mod and not known.while_registered:
            log.warning("%s takes the place of the mod %s.", source.origin(), known.name)
            self.unregister(known)
            known = None
        if known is not None and (known.while_registered or not known.source.installed):
            raise FeatureError(
                f"{known.source.origin()} and {source.origin()} both claim the name "
                f'"{known.name}". Unregister or rename one.'
            )
        feature = self._features[source.name] = self._new_feature(source)
        self.register(feature)
        if known is not None:
            log.warning("%s takes the place of the installed %s.", source.origin(), known.name)
            feature.replaces_installed = True
        self.dormant.add(feature)
        if not dormant:
            self.mount(feature)
        return feature

    def mount(self, feature: FeatureRecord) -> None:
        """Let a dormant feature's code be imported: a mod's, once it is opened."""
        if feature.source.mod is None:
            self._mount(feature)
        self.dormant.discard(feature)

    def _unmount(self, feature: FeatureRecord) -> None:
        self._mounted.pop(feature, None)
        while feature.mounts:
            self._mount_names[feature.mounts[-1].name] -= 1
            feature.mounts.pop().release()

    def _mount(self, feature: FeatureRecord) -> None:
        source = feature.source
        installed = self._installed_packages if source.packages and not source.mod else ()
        for name, path in source.packages.items():
            may_shadow = feature.replaces_installed or name in installed
            if lies_in(source.package, name):
                self._check_package_is_free(feature, name, path)
            elif self._other_owner(name, path) or not (may_shadow or is_free(name, path)):
                continue  # Many wheels ship a `tests`. It matters only once it is imported.
            feature.mounts.append(mount := Mount.acquire(name, path, may_shadow))
            mount.distribution = source.distribution
            self._mount_names[name] += 1
            self._mounted[feature] = None

    def _other_owner(self, package: str, path: Path) -> FeatureRecord | None:
        rivals = [each for each in mounts_of(package) if each.path != path]
        owners = (e for mount in rivals for e in list(self._mounted) if mount in e.mounts)
        return next(owners, None)

    def _check_package_is_free(self, feature: FeatureRecord, package: str, path: Path) -> None:
        if other := self._other_owner(package, path):
            raise FeatureError(
                f'{other.name} and {feature.name} would both be imported as "{package}". '
                f"Rename {path}."
            )

    def _shares_loaded_code(self, feature: FeatureRecord) -> bool:
        mounts = {*feature.mounts}
        return bool(mounts) and any(e.while_loaded and mounts & {*e.mounts} for e in self._mounted)


def _each_that_can(
    step: Callable[[FeatureRecord], T], features: Iterable[FeatureRecord]
) -> dict[FeatureRecord, T]:
    """Registering one of the others takes the step again, and tells why it fails."""
    done = {}
    for feature in features:
        with contextlib.suppress(GameFeaturesError):
            done[feature] = step(feature)
    return done


def _same_files(feature: FeatureRecord, source: Source) -> bool:
    try:
        return Path(str(feature.files)).resolve() == source.files()
    except GameFeaturesError:
        return False
