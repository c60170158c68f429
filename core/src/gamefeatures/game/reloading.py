"""Replaces features in running games with what their files say now."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from gamefeatures.basics.errors import FeatureError, GameFeaturesError
from gamefeatures.basics.names import normal_name
from gamefeatures.basics.scope import Failures, UndoError
from gamefeatures.features.action_list import ActionList
from gamefeatures.features.data_files import MEDIA_ENDINGS
from gamefeatures.features.editions import (
    Edition,
    claim_code,
    packages_of,
    start_afresh,
    with_dependents,
)
from gamefeatures.features.feature import Feature
from gamefeatures.features.requests import Job
from gamefeatures.features.resolver import ordered
from gamefeatures.features.stage import Want
from gamefeatures.game.director import Director
from gamefeatures.game.plan import Plan, plan_again
from gamefeatures.world.inheritance import Inheritance

if TYPE_CHECKING:
    from gamefeatures.game.engine import Engine
    from gamefeatures.game.game import Game


def reload(engine: Engine, feature: Feature, changed: Collection[str] | None) -> Job[None]:
    try:
        if any(game._traveller.destination or not game._opening.done for game in engine.games):
            raise FeatureError("a game is opening or travelling.")
        if changed and all(_is_only_data(engine, feature, path) for path in changed):
            _reread(engine, feature)
        else:
            yield from _Reload(engine, feature).run()
    except GameFeaturesError as error:
        message = f'"{feature.name}" cannot be reloaded, so it runs on as it was: {error}'
        raise FeatureError(message) from error.__cause__


def reload_map(game: Game) -> Job[None]:
    director, project = game._director, (yield from game.engine._project.read())
    if (before := director.plan) is not None:
        plan = yield from plan_again(game.engine.features, project, before, read=True)
        try:
            director.withdraw((), (), Inheritance(), with_map=True)
            yield from director.restore(plan, Inheritance())
        except GameFeaturesError:
            director.withdraw((), (), Inheritance(), with_map=True)
            yield from director.restore(before, Inheritance())
            raise


def _is_only_data(engine: Engine, feature: Feature, path: str) -> bool:
    folder, _, name = path.replace("\\", "/").partition("/")
    kinds = engine.features._library._kind_names()
    is_data = normal_name(folder) in kinds and name.lower().endswith(".toml")
    return (is_data or path.lower().endswith(MEDIA_ENDINGS)) and (feature.files / path).is_file()


def _reread(engine: Engine, feature: Feature) -> None:
    """Data needs no action to run again: it changes as a patch would change it."""
    features, before = engine.features, feature._tables
    feature._tables, feature._listings = {}, {}
    try:
        features._library.check_files(feature, features._loader.skips)
        if feature._while_loaded is not None:
            feature._preloaded = features._loader.preload(feature)
        changed = [key for key, table in before.items() if features._library.table(key) != table]
    except GameFeaturesError:
        feature._tables = before
        raise
    vars(feature).pop("_data_files", None)
    for game in engine.games:
        game._director.reread(changed)


class _Reload:
    """Imports the new code first, and only then takes the old out."""

    def __init__(self, engine: Engine, feature: Feature) -> None:
        self._engine, self._features = engine, engine.features
        self._catalog, self._loader = engine.features._catalog, engine.features._loader
        self._group = with_dependents(self._catalog.register(feature), self._catalog)
        self._loaded = [each for each in self._group if each._while_loaded]
        self._stages = engine.features._stages_for(None)
        self._estates = {game._director: Inheritance(only_changes=True) for game in engine.games}

    def run(self) -> Job[None]:
        claim_code(self._group, self._catalog, self._loader)
        old = Edition(self._group)
        old_plans = {each: each.plan for each in self._estates if each.plan}
        old_wants = [dict(stage.wants) for stage in self._stages]
        try:
            start_afresh(self._group, self._catalog)
            for feature in self._loaded:
                self._loader.prepare(feature)
            plans = yield from self._plan(old_plans)
            new = Edition(self._group)
        finally:
            old.install(self._catalog)
        self._take_out(old.packages, first=True)
        try:
            yield from self._put_in(new, plans)
        except BaseException:
            self._take_out(old.packages, first=False)
            for stage, wants in zip(self._stages, old_wants, strict=True):
                stage.wants = wants
            yield from self._put_in(old, old_plans)
            raise

    def _plan(self, old_plans: dict[Director, Plan]) -> Job[dict[Director, Plan]]:
        project, plans = (yield from self._engine._project.read()), {}
        for director, plan in old_plans.items():
            plans[director] = yield from plan_again(
                self._features, project, plan, self._moves(plan)
            )
            for extra in plans[director].extras:
                extra.build(self._engine.dedicated)
            plans[director].cast()
        return plans

    def _moves(self, plan: Plan) -> bool:
        """Return whether a game's map must be made again."""
        named = repr(plan.map.data.actors)
        packages = packages_of(self._group)
        return plan.map.feature in self._group or any(f"'{p}" in named for p in packages)

    def _take_out(self, packages: Collection[str], first: bool) -> None:
        def is_stale(extra: ActionList) -> bool:
            return extra.feature in self._group or any(
                f"'{p}" in repr(extra.specs) for p in packages
            )

        failures: Failures = []
        stale = {e for stage in self._stages for e in stage.extras if is_stale(e)}
        for director, estate in self._estates.items():
            remake = director.plan is not None and self._moves(director.plan)
            director.withdraw(self._group, stale, estate if first else Inheritance(), remake)
        everywhere = self._features._everywhere
        for feature in reversed(self._group):
            if feature in everywhere.active:
                failures += everywhere.take_out(feature)
        for extra in stale:
            extra.actions = None
        for feature in reversed(self._group):
            self._loader.unload(feature, failures)
            scope, feature._while_registered = feature._while_registered, None
            if scope is not None:
                scope._undo_(failures)
        for director in self._estates if failures else ():
            director.world._faults.blame_undo(failures)
        if failures and not self._estates:
            raise UndoError(failures)

    def _put_in(self, edition: Edition, plans: dict[Director, Plan]) -> Job[None]:
        edition.install(self._catalog)
        yield from self._loader.load(ordered(self._loader.needed(self._loaded)))
        for stage in self._stages:
            for holder, want in stage.wants.items():
                features = tuple(ordered(self._loader.needed(want.features)))
                stage.wants[holder] = replace(want, features=features)
        self._features._everywhere.change(self, Want())
        self._features._everywhere.release(self)
        for director, plan in plans.items():
            yield from director.restore(plan, self._estates[director].copy())
