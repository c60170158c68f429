"""Takes features from registered to loaded, and back."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from gamefeatures.basics.errors import DataError, FeatureError, GameFeaturesError
from gamefeatures.basics.files import read_bytes
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.patches import Patch
from gamefeatures.basics.paths import is_folder, walk
from gamefeatures.basics.scope import Failures, Scope, UndoError, raise_interrupt
from gamefeatures.features.action_list import ActionList, Built
from gamefeatures.features.catalog import Catalog
from gamefeatures.features.feature import Feature, FeatureState
from gamefeatures.features.hooks import Hooks
from gamefeatures.features.library import DataLibrary
from gamefeatures.features.manifest import MANIFEST
from gamefeatures.features.mounts import users_of
from gamefeatures.features.requests import Job, Work
from gamefeatures.features.resolver import Chain, UnmetError, with_dependencies


@dataclass
class _Prepared:
    actions: Built
    hooks: object | None
    files: dict[str, bytes]


class Loader:
    def __init__(
        self, catalog: Catalog, library: DataLibrary, hooks: Hooks, dedicated: bool
    ) -> None:
        self._catalog = catalog
        self._library = library
        self._hooks = hooks
        self._dedicated = dedicated

    def skips(self, feature: Feature) -> bool:
        return self._dedicated and feature._manifest.side == "client"

    def needed(self, roots: Iterable[Feature]) -> dict[Feature, Chain]:
        """Return the roots with all that they require, or refuse them. Nothing is imported."""
        catalog = self._catalog
        try:
            return with_dependencies(
                map(catalog.register, roots), lambda n: catalog.register(catalog.get(n)), self.skips
            )
        except UnmetError as error:
            # As failed features, their manifests are read again at the next request.
            for feature in map(catalog.get, error.chain):
                if feature._while_loaded is None:
                    feature._update(error=error)
            raise

    def main_actions(self, feature: Feature) -> ActionList:
        place = self._library.place(f"{feature.name}/{MANIFEST}")
        return ActionList.of(feature, place, feature._manifest.actions)

    def load(self, features: Sequence[Feature], extras: Sequence[ActionList] = ()) -> Job[None]:
        """Load features, given in order, and then the action sets and experiences in `extras`."""
        self._catalog.bring_forward()
        for feature in features:
            if reason := self._hooks.ask("veto_feature", feature=feature):
                raise FeatureError(f'The feature "{feature.name}" was vetoed: {reason}')
        steps = len(features) + len(extras) + 1
        for done, feature in enumerate(features):
            if feature._while_loaded is None:
                yield from self._load_feature(feature, done / steps)
        for done, extra in enumerate(extras, len(features)):
            if extra.actions is None:
                build = partial(extra.build, self._dedicated)
                actions = yield Work(build, f"loading {extra.place}", done / steps)
                if extra.actions is None:
                    self._start(extra, actions, None)
        # Another request may have unloaded something while this one waited for a thread.
        if not all(f._while_loaded for f in features) or any(e.actions is None for e in extras):
            yield from self.load(features, extras)

    def unload(self, feature: Feature, failures: Failures) -> None:
        if feature._while_loaded is not None:
            scope, feature._while_loaded = feature._while_loaded, None
            scope._undo_(failures)
            feature._preloaded = {}
            feature._tables.clear()
            feature._update(FeatureState.REGISTERED)

    def _load_feature(self, feature: Feature, progress: float) -> Job[None]:
        if self._catalog.find(feature.name) is not feature:
            raise FeatureError(f'The feature "{feature.name}" was unregistered while it loaded.')
        main = self.main_actions(feature)
        try:
            prepare = partial(self.prepare, feature)
            prepared: _Prepared = yield Work(prepare, f"loading {feature.name}", progress)
            if feature._while_loaded is not None or self._catalog.find(feature.name) is not feature:
                return
            main.patches = self.patches(feature)
            feature._preloaded = prepared.files
            self._start(main, prepared.actions, prepared.hooks)
        except GameFeaturesError as cause:
            error = FeatureError(f'The feature "{feature.name}" cannot be loaded: {cause}')
            feature._preloaded = {}
            feature._update(error=error)
            raise error from cause.__cause__
        feature._update(FeatureState.LOADED)

    def prepare(self, feature: Feature) -> _Prepared:
        """Do the slow part of loading, which changes no engine."""
        main = self.main_actions(feature)
        manifest, names = feature._manifest, self._library.names
        source = feature._source
        if feature in self._catalog.dormant:
            raise FeatureError(
                "it is the project's, and only a command that plays, checks or explains runs that."
            )
        if not is_folder(feature.files):
            raise FeatureError(f"its folder, {feature.files}, is gone. Register it again.")
        if source.distribution is not None:
            from gamefeatures.features.requirements import check_requirements  # Slow to import.

            check_requirements(source.distribution, source.origin())
        if source.package:
            names.import_module(source.package)
        hooks = None
        if manifest.hooks:
            try:
                find = names.resolve if ":" in manifest.hooks else names.import_module
                hooks = find(manifest.hooks)
            except DataError as error:
                raise (main.place / "hooks").error(str(error)) from error.__cause__
        actions = main.build(self._dedicated)
        self._library.check_files(feature, self.skips)
        self._catalog.note_import(feature)
        return _Prepared(actions, hooks, self.preload(feature))

    def preload(self, feature: Feature) -> dict[str, bytes]:
        main = self.main_actions(feature)
        preload = feature._manifest.preload
        files: dict[str, bytes] = {}
        for pattern in (
            *preload.both,
            *preload.server,
            *(() if self._dedicated else preload.client),
        ):
            present = {normal_name(path): file for path, file in walk(feature.files)}
            wanted = _glob(pattern)
            found = {path: file for path, file in present.items() if fnmatchcase(path, wanted)}
            if not found:
                raise (main.place / "preload").error(f'no file matches "{pattern}".')
            files |= {p: read_bytes(file, f"{feature.name}/{p}") for p, file in found.items()}
        return files

    def patches(self, feature: Feature, optional: str | None = None) -> list[Patch]:
        """Return a feature's patches for one optional feature, or with None all its others."""
        place = self.main_actions(feature).place / "patches"
        wishes = {wish.name for wish in feature._manifest.optional}
        return [
            self._library.patch(target, values, place / target)
            for target, values in feature._manifest.patches.items()
            for owner in [normal_name(target).partition("/")[0]]
            if (owner if owner in wishes else None) == optional
        ]

    def _start(self, unit: ActionList, actions: Built, hooks: object | None) -> None:
        """Run a list's load hooks, under scopes that the feature adopts only if all succeed."""
        feature = unit.feature
        while_registered = _extend(feature._while_registered, feature)
        while_loaded = _extend(feature._while_loaded, feature)
        try:
            if hooks is not None:
                self._add_hooks(unit, while_loaded, hooks)
            unit.load(actions, while_registered, while_loaded)
        except BaseException as error:
            failures: Failures = []
            while_loaded._undo_(failures)
            while_registered._undo_(failures)
            raise_interrupt(failures)
            if failures and isinstance(error, GameFeaturesError):
                raise FeatureError(f"{error}\n{UndoError(failures)}") from error.__cause__
            raise
        if unit is self.main_actions(feature):
            feature._while_registered = feature._while_registered or while_registered
            feature._while_loaded = while_loaded
            users = users_of(feature._code_root)
            users.add(self)
            while_loaded.defer(lambda: users.discard(self))

    def _add_hooks(self, unit: ActionList, scope: Scope, hooks: object) -> None:
        try:
            self._hooks.add(scope, hooks)
        except DataError as error:
            raise (unit.place / "hooks").error(str(error)) from None


def _glob(pattern: str) -> str:
    """Spell a pattern as `normal_name` spells paths, but for the `-` of a range like [0-9]."""
    parts = re.split(r"(\[.*?\])", pattern.replace("\\", "/"))
    return "".join(p.casefold() if p.startswith("[") else normal_name(p) for p in parts)


def _extend(scope: Scope | None, feature: Feature) -> Scope:
    return feature._new_scope() if scope is None else scope.child()
