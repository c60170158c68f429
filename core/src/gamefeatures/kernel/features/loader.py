"""Takes features from registered to loaded, and back."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial

from gamefeatures.kernel.base.errors import DataError, FeatureError, GameFeaturesError, blaming
from gamefeatures.kernel.base.files import read_bytes
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.paths import is_folder, walk
from gamefeatures.kernel.base.requests import Job, SlowStep
from gamefeatures.kernel.base.scope import Failures, Scope, UndoError, raise_interrupt
from gamefeatures.kernel.data.patches import Patch, owner_of
from gamefeatures.kernel.discovery.catalog import Catalog
from gamefeatures.kernel.discovery.feature import FeatureRecord, FeatureState
from gamefeatures.kernel.discovery.importer import users_of
from gamefeatures.kernel.discovery.manifest import MANIFEST
from gamefeatures.kernel.discovery.resolver import Needers, UnmetError, with_dependencies
from gamefeatures.kernel.features.action_list import ActionList, Built
from gamefeatures.kernel.features.hooks import Hooks
from gamefeatures.kernel.features.library import DataLibrary


@dataclass
class _Prepared:
    """What the slow part of loading returns."""

    actions: Built
    hooks: object | None
    files: dict[str, bytes]


class Loader:
    """Imports features, builds their actions, and runs the actions' load hooks."""

    def __init__(
        self, catalog: Catalog, library: DataLibrary, hooks: Hooks, dedicated: bool
    ) -> None:
        self._catalog = catalog
        self._library = library
        self.hooks = hooks
        self.dedicated = dedicated

    def skips(self, feature: FeatureRecord) -> bool:
        return self.dedicated and feature.manifest.side == "client"

    def needed(self, roots: Iterable[FeatureRecord]) -> Needers:
        """Return the roots with all that they require, or refuse them. Nothing is imported."""
        catalog = self._catalog
        try:
            return with_dependencies(
                map(catalog.register, roots), lambda n: catalog.register(catalog.get(n)), self.skips
            )
        except UnmetError as error:
            # As failed features, their manifests are read again at the next request.
            for feature in map(catalog.get, error.chain):
                if feature.while_loaded is None:
                    feature.update(error=error)
            raise

    def main_actions(self, feature: FeatureRecord) -> ActionList:
        place = self._library.place(f"{feature.name}/{MANIFEST}")
        return ActionList.of(feature, place, feature.manifest.actions)

    def load(
        self, features: Sequence[FeatureRecord], action_sets: Sequence[ActionList] = ()
    ) -> Job[None]:
        """Load features, given in order, and then action sets and experiences' actions."""
        self._catalog.activate_imports()
        for feature in features:
            if reason := self.hooks.call("veto_feature", feature=feature.handle):
                raise FeatureError(f'The feature "{feature.name}" was vetoed: {reason}')
            self._catalog.open_mod(feature)
        steps = len(features) + len(action_sets) + 1
        for done, feature in enumerate(features):
            if feature.while_loaded is None:
                yield from self._load_feature(feature, done / steps)
        for done, action_set in enumerate(action_sets, len(features)):
            if action_set.actions is None:
                build = partial(action_set.build, self.dedicated)
                actions = yield SlowStep(build, f"loading {action_set.place}", done / steps)
                if action_set.actions is None:
                    self._start(action_set, actions, None)
        # Another request may have unloaded something while this one waited for a thread.
        if not all(f.while_loaded for f in features) or any(e.actions is None for e in action_sets):
            yield from self.load(features, action_sets)

    def load_each(self, features: Sequence[FeatureRecord]) -> Job[None]:
        """Load features, given in order, past those that fail. Then raise for all of those."""
        failed, lost = dict[str, str](), set[str]()
        for feature in features:
            try:
                if lost.isdisjoint(feature.requires):
                    yield from self.load([feature])
                    continue
            except GameFeaturesError as error:
                failed[feature.name] = str(error)
            lost.add(feature.name)
        if failed:
            raise blaming(failed)

    def unload(self, feature: FeatureRecord, failures: Failures) -> None:
        if feature.while_loaded is not None:
            scope, feature.while_loaded = feature.while_loaded, None
            failures += scope.undo()
            feature.edition.preloaded = {}
            feature.edition.tables.clear()
            feature.edition.data_ids = [], {}
            feature.update(FeatureState.REGISTERED)

    def undo_registration(self, feature: FeatureRecord, failures: Failures) -> None:
        scope, feature.while_registered = feature.while_registered, None
        failures += scope.undo() if scope else ()

    def _load_feature(self, feature: FeatureRecord, progress: float) -> Job[None]:
        if self._catalog.find(feature.name) is not feature:
            raise FeatureError(f'The feature "{feature.name}" was unregistered while it loaded.')
        main = self.main_actions(feature)
        try:
            prepare = partial(self.prepare, feature)
            prepared: _Prepared = yield SlowStep(prepare, f"loading {feature.name}", progress)
            if feature.while_loaded is not None or self._catalog.find(feature.name) is not feature:
                return
            main.patches = self.patches(feature)
            feature.edition.preloaded = prepared.files
            self._start(main, prepared.actions, prepared.hooks)
        except GameFeaturesError as cause:
            error = FeatureError(f'The feature "{feature.name}" cannot be loaded: {cause}')
            feature.edition.preloaded = {}
            feature.update(error=error)
            raise error from cause.__cause__
        feature.update(FeatureState.LOADED)

    def prepare(self, feature: FeatureRecord) -> _Prepared:
        """Do the slow part of loading, which changes no engine."""
        main = self.main_actions(feature)
        manifest, names = feature.manifest, self._library.names
        source = feature.source
        if feature in self._catalog.dormant:
            raise FeatureError(
                "it is the project's, and only a command that plays, checks or explains runs that."
            )
        if not is_folder(feature.files):
            raise FeatureError(f"its folder, {feature.files}, is gone. Register it again.")
        if source.check_requirements is not None:
            source.check_requirements()
        if source.package and not feature.is_data_only:
            names.import_module(source.package)
        hooks = None
        if manifest.hooks:
            try:
                find = names.resolve if ":" in manifest.hooks else names.import_module
                hooks = find(manifest.hooks)
            except DataError as error:
                raise (main.place / "hooks").error(str(error)) from error.__cause__
        actions = main.build(self.dedicated)
        self._library.check_files(feature, self.skips)
        if not feature.is_data_only:
            self._catalog.note_import(feature)
        return _Prepared(actions, hooks, self.preload(feature))

    def preload(self, feature: FeatureRecord) -> dict[str, bytes]:
        main = self.main_actions(feature)
        preload = feature.manifest.preload
        files: dict[str, bytes] = {}
        for pattern in (
            *preload.both,
            *preload.server,
            *(() if self.dedicated else preload.client),
        ):
            present = {normal_name(path): file for path, file in walk(feature.files)}
            wanted = _glob(pattern)
            found = {path: file for path, file in present.items() if fnmatchcase(path, wanted)}
            if not found:
                raise (main.place / "preload").error(f'no file matches "{pattern}".')
            files |= {p: read_bytes(file, f"{feature.name}/{p}") for p, file in found.items()}
        return files

    def patches(self, feature: FeatureRecord, optional: str | None = None) -> list[Patch]:
        """Return a feature's patches for one optional feature, or with None all its others."""
        place = self.main_actions(feature).place / "patches"
        wishes = {wish.name for wish in feature.manifest.optional}
        return [
            replace(patch, author=feature.name, builds_on={*wishes, *feature.requires})
            for target, values in feature.manifest.patches.items()
            if (owner_of(target) if owner_of(target) in wishes else None) == optional
            for patch in [self._library.patch(target, values, place / target)]
        ]

    def patches_among(self, feature: FeatureRecord, active: Collection[str]) -> list[Patch]:
        """Return those of a feature's patches that hold while these features are active."""
        wishes = [wish.name for wish in feature.manifest.optional if wish.name in active]
        return [patch for each in (None, *wishes) for patch in self.patches(feature, each)]

    def _start(self, unit: ActionList, actions: Built, hooks: object | None) -> None:
        """Run a list's load hooks, under scopes that the feature adopts only if all succeed."""
        feature = unit.feature
        while_registered = _extend(feature.while_registered, feature)
        while_loaded = _extend(feature.while_loaded, feature)
        try:
            if hooks is not None:
                self._add_hooks(unit, while_loaded, hooks)
            unit.load(actions, while_registered, while_loaded)
        except BaseException as error:
            failures = while_loaded.undo() + while_registered.undo()
            raise_interrupt(failures)
            if failures and isinstance(error, GameFeaturesError):
                raise FeatureError(f"{error}\n{UndoError(failures)}") from error.__cause__
            raise
        if unit is self.main_actions(feature):
            feature.while_registered = feature.while_registered or while_registered
            feature.while_loaded = while_loaded
            users = users_of(feature.code_root)
            users.add(self)
            while_loaded.defer(lambda: users.discard(self))

    def _add_hooks(self, unit: ActionList, scope: Scope, hooks: object) -> None:
        try:
            self.hooks.add(scope, hooks)
        except DataError as error:
            raise (unit.place / "hooks").error(str(error)) from None


def _glob(pattern: str) -> str:
    """Spell a pattern as `normal_name` spells paths, but for the `-` of a range like [0-9]."""
    parts = re.split(r"(\[.*?\])", pattern.replace("\\", "/"))
    return "".join(p.casefold() if p.startswith("[") else normal_name(p) for p in parts)


def _extend(scope: Scope | None, feature: FeatureRecord) -> Scope:
    return feature.new_scope() if scope is None else scope.child()
