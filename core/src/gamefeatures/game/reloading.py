"""Replaces features and maps in running games with what their files say now."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from gamefeatures.experiences.plan import plan_again
from gamefeatures.experiences.runner import PreparedPlan
from gamefeatures.experiences.setup import Change, Setup, stamp
from gamefeatures.game.code_snapshot import (
    CodeSnapshot,
    forget_code,
    require_exclusive_code,
    with_dependents,
)
from gamefeatures.kernel.activation.active_features import ActiveFeatures
from gamefeatures.kernel.activation.steps import Wanted, feature_of
from gamefeatures.kernel.activation.transaction import Renewal, transact
from gamefeatures.kernel.base.errors import DataError, FeatureError, GameFeaturesError
from gamefeatures.kernel.base.names import normal_name
from gamefeatures.kernel.base.requests import Job, Request
from gamefeatures.kernel.base.scope import Failures, Scope, UndoError
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.media import COSMETIC_ENDINGS
from gamefeatures.kernel.discovery.resolver import ordered
from gamefeatures.kernel.features.action_list import ActionList

if TYPE_CHECKING:
    from gamefeatures.game.engine_core import EngineCore
    from gamefeatures.game.session import Session


def reload(core: EngineCore, feature: FeatureRecord, changed: Collection[str] | None) -> Job[None]:
    before = {each: each.features for each in core.features.sets_for(None)}
    try:
        if any(each.destination or not each.opening.done for each in core.sessions):
            raise FeatureError("a game is opening or travelling.")
        has_new_code = core.features.catalog.notice_first_code(feature)
        if (
            changed
            and not has_new_code
            and all(_is_only_data(core, feature, path) for path in changed)
        ):
            _reread(core, feature)
        else:
            yield from _Reload(core, feature).run()
    except GameFeaturesError as error:
        lost = sorted({f.name for each, had in before.items() for f in had if f not in each.scopes})
        outcome = (
            f"and {', '.join(lost)} could not be put back" if lost else "so it runs on as it was"
        )
        raise FeatureError(
            f'"{feature.name}" cannot be reloaded, {outcome}: {error}'
        ) from error.__cause__


def rebuild(session: Session, change: Change | None, request: Request) -> Job[None]:
    """Make a game's map again from its file, or make again what another game's `change` did."""
    runner, project = session.runner, (yield from session.core.project.read())
    if (plan := runner.plan) is None:
        return
    if change is not None:
        plan = replace(plan, choices=replace(plan.choices, setup=change.setup))
    plan = yield from plan_again(session.features, project, plan, not change or change.new_map)
    names = change.rebuilt if change else ()
    units = [each for each in runner.active.units if feature_of(each).name in names]
    yield from session.carry_out(runner, plan, request, Renewal(units))


def _is_only_data(core: EngineCore, feature: FeatureRecord, path: str) -> bool:
    folder, _, name = path.replace("\\", "/").partition("/")
    kinds = core.features.library.kind_names()
    is_data = normal_name(folder) in kinds and name.lower().endswith(".toml")
    return (is_data or path.lower().endswith(COSMETIC_ENDINGS)) and (feature.files / path).is_file()


def _reread(core: EngineCore, feature: FeatureRecord) -> None:
    """Data needs no action to run again: it changes as a patch would change it."""
    library, loader, before = core.features.library, core.features.loader, feature.edition
    feature.edition = replace(
        before, tables={}, listings={}, data_ids=([], {}), data_files=None, cosmetic=None
    )
    try:
        library.check_files(feature, loader.skips)
        if feature.while_loaded is not None:
            feature.edition.preloaded = loader.preload(feature)
        changed = [key for key, table in before.tables.items() if library.table(key) != table]
    except GameFeaturesError:
        feature.edition = before
        raise
    for session in list(core.sessions):
        session.runner.reread(changed)


class _Reload:
    """One reload. The new code is imported and planned for before anything is taken out."""

    def __init__(self, core: EngineCore, feature: FeatureRecord) -> None:
        self._core, self._features = core, core.features
        self._catalog, self._loader = core.features.catalog, core.features.loader
        self._group = with_dependents(self._catalog.register(feature), self._catalog)
        self._loaded = [each for each in self._group if each.while_loaded]

    def run(self) -> Job[None]:
        require_exclusive_code(self._group, self._catalog, self._loader)
        old = CodeSnapshot(self._group, self._catalog)
        present = [unit for each in self._features.sets_for(None) for unit in each.units]
        old_sets = [each for each in dict.fromkeys(present) if isinstance(each, ActionList)]
        stale = [e for e in old_sets if e.feature in self._group or any(map(old.covers, e.modules))]
        try:
            forget_code(self._group, self._catalog)
            with Scope() as planning:
                for feature in self._loaded:
                    # New hooks answer first, or an old reader would fill a map with old classes.
                    if (hooks := self._loader.prepare(feature).hooks) is not None:
                        with contextlib.suppress(DataError):  # Loading reports a bad one.
                            self._features.hooks.add(planning, hooks)
                changes = yield from self._plan()
            wanted = [unit for each, w in changes.items() for unit in each.units_for(w)]
            new = CodeSnapshot(self._group, self._catalog)
        finally:
            old.install()

        def install(back: bool) -> None:
            self._unload(stale, report=not back)
            (old if back else new).install()
            units = [*self._loaded, *(present if back else wanted)]
            # Going back, what cannot be loaded is reported when it is to be put in.
            with contextlib.suppress(GameFeaturesError) if back else contextlib.nullcontext():
                features = self._loader.needed(map(feature_of, units))
                sets = [each for each in dict.fromkeys(units) if isinstance(each, ActionList)]
                self._core.run(self._loader.load(ordered(features), sets))

        transact(
            changes,
            Renewal({*self._group, *stale}, lambda cls: old.covers(cls.__module__), install),
        )

    def _plan(self) -> Job[dict[ActiveFeatures, Wanted]]:
        project = yield from self._core.project.read()
        changes = {each: each.wanted for each in self._features.sets_for(None)}
        for session in self._core.sessions:
            runner = session.runner
            if (plan := runner.plan) is not None:
                if session.remote is not None and (setup := plan.choices.setup):
                    # Its server's files are changing too. They are compared when it next follows.
                    plan = replace(plan, choices=replace(plan.choices, setup=self._as_here(setup)))
                # A map holds objects of the classes that its reader had then.
                readers = self._features.providers("map_extensions").get(plan.map.file.ending, ())
                is_stale = any(each in self._group for each in (plan.map.feature, *readers))
                plan = yield from plan_again(self._features, project, plan, is_stale)
                for action_set in plan.action_sets:
                    action_set.build(self._loader.dedicated)
                changes[runner.active] = runner.wanted_for(PreparedPlan(plan, plan.role_classes()))
        for active, wanted in changes.items():
            requests = {
                holder: replace(request, features=ordered(self._loader.needed(request.roots)))
                for holder, request in wanted.requests.every.items()
            }
            changes[active] = replace(wanted, requests=wanted.requests.changed(requests))
            changes[active].check(active.authority)
        return changes

    def _as_here(self, setup: Setup) -> Setup:
        """Return a setup that asks for the features as they now are on this machine."""
        shared = [self._features[each.name] for each in setup.features if not each.cosmetic]
        own = [stamp(each, each.manifest.side) for each in self._loader.needed(shared)]
        suggested = [each for each in setup.features if each.cosmetic]
        return msgspec.structs.replace(setup, features=(*own, *suggested))

    def _unload(self, stale: list[ActionList], report: bool) -> None:
        failures: Failures = []
        for action_set in stale:
            action_set.actions = None
        for feature in reversed(self._group):
            self._loader.unload(feature, failures)
            self._loader.undo_registration(feature, failures)
        for session in self._core.sessions:
            session.faults.blame_undo(failures)
        if failures and report and not self._core.sessions:
            raise UndoError(failures)
