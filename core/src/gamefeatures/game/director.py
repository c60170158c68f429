"""Carries out plans in one world: the first builds the game, and each later one changes it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from gamefeatures.basics.errors import (
    PLUGIN_ERRORS,
    DataError,
    GameFeaturesError,
    describe,
    did_you_mean,
)
from gamefeatures.basics.scope import GAME, Owner, Scope, Step, callable_name
from gamefeatures.features.change import Steps
from gamefeatures.features.requests import Job, LoadState, Request, Work
from gamefeatures.features.stage import Want
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.game.plan import Plan
from gamefeatures.players.actors import GameMode, GameState, PlayerStart
from gamefeatures.players.pawn_data import PawnData
from gamefeatures.players.roster import Cast, Roster
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import EndReason
from gamefeatures.world.inheritance import Inheritance
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

A = TypeVar("A", bound=Actor)


@dataclass
class _Callback:
    priority: int
    call: Callable[[], object]
    step: Step


class Director:
    def __init__(self, features: FeatureSubsystem, world: World) -> None:
        self.plan: Plan | None = None
        self.game_mode: GameMode | None = None
        self.game_state: GameState | None = None
        self.stage = features._open_stage(world)
        self.stage.on_settled = self._match_pawns_to_data
        self.roster = Roster(world, lambda name: self.stage.scope_of(name) or self._scope)
        self._features = features
        self._world = world
        self._scope = world._open_scope(Owner(GAME))
        self._level_scope = self._scope.child()
        self._unstarted: list[Actor] = []
        self._in_place = False
        self._callbacks: dict[int, _Callback] = {}

    def carry_out(self, plan: Plan, request: Request) -> Job[None]:
        want = Want(tuple(plan.features), tuple(plan.extras))
        self.stage.check(self, want)
        yield from self._features._loader.load(want.features, want.extras)
        cast = yield Work(plan.cast, f"preparing {plan.experience}", 0.9)
        templates = []
        if self.plan is None:
            templates = yield Work(plan.map.templates, f"preparing {plan.map.place}", 0.95)
        yield from self._features._loader.load(want.features, want.extras)
        request.state, request.waiting_for = LoadState.ACTIVATING, f"activating {plan.experience}"
        with self._world._occupied():
            self._apply(plan, want, cast, templates)
            request.state = LoadState.LOADED
            self._run_callbacks()

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int) -> None:
        name = callable_name(call)
        step = scope._record("when loaded", name, lambda: self._callbacks.pop(id(step)))
        callback = self._callbacks[id(step)] = _Callback(priority, call, step)
        if self._in_place:
            self._run(callback)

    def close(self, reason: EndReason) -> None:
        """End the world in the reverse of its making: players, the map, features, the rest."""
        world = self._world
        world._removal, self._in_place = reason, False
        with world._occupied():
            self.roster.close()
            for scope in (world.scope, self._level_scope, self._scope):
                world._faults.close(scope)
            self._features._close_stage(world)
            world._faults.close(world._root)

    def _apply(self, plan: Plan, want: Want, cast: Cast, templates: list[ActorTemplate]) -> None:
        before = self.plan

        def verify() -> None:
            self._world._data.check_overrides()
            if plan.pawn is not None:
                for ability_set in self._world.data(plan.pawn, PawnData).ability_sets:
                    self._world.data(ability_set)
            self._start_actors()

        def commit() -> None:
            self.roster.cast = cast
            self.roster.retire_outdated_pawns()
            self._recast(cast)

        self._in_place = False
        try:
            self._follow(plan)
            if before is None:
                self.roster.cast = cast
                self._create_actors(plan, cast, templates)
                self.stage.open = True
            self.stage.change(self, want, Steps(verify, commit, lambda: self._restore(before)))
        except BaseException:
            self._restore(before)
            if before is not None:
                self._run_callbacks()
            raise

    def _follow(self, plan: Plan | None) -> None:
        self.plan = plan
        self._world._data.override([*plan.overrides, *plan.url_overrides] if plan else [])

    def _restore(self, plan: Plan | None) -> None:
        if self.plan is not plan:
            self._follow(plan)
        self._in_place = plan is not None

    def _create_actors(self, plan: Plan, cast: Cast, templates: list[ActorTemplate]) -> None:
        """Create the game's and the map's actors, so that actions find them. They start later."""
        world, game_map = self._world, plan.map
        if feature := game_map.feature:
            owner = Owner(feature.name, feature.version, world.settings)
            self._level_scope = world._open_scope(owner)
        self._recast(cast, start=False)

        def mark(actor: Actor) -> None:
            actor.level = game_map.id

        for index, template in enumerate(templates):
            if world.authority or not template.type.replicated:
                try:
                    world._check_may_spawn(template.type, "spawn")
                    actor = world._lifecycle.create(
                        self._level_scope, Actor, (), template, None, mark
                    )
                except PLUGIN_ERRORS as error:
                    raise (game_map.place / "actors" / index).error(describe(error)) from error
                self._unstarted.append(actor)
        start, names = plan.url.start, [each.name for each in world.actors(PlayerStart)]
        if start and start.casefold() not in map(str.casefold, names):
            hint = did_you_mean(start, names)
            raise DataError(f'{game_map.place} has no player start named "{start}".{hint}')
        self.roster.start_name = start

    def _start_actors(self) -> None:
        actors, self._unstarted = self._unstarted, []
        for step in (self._world._lifecycle.initialize, self._world._lifecycle.begin):
            for actor in actors:
                step(actor)

    def _recast(self, cast: Cast, start: bool = True) -> None:
        """Give the game a mode and a state of the cast's classes. Their components carry over."""
        inheritance = Inheritance()
        if self._world.authority:
            self.game_mode = self._fill(self.game_mode, cast.game_mode, "game mode", inheritance)
        self.game_state = self._fill(self.game_state, cast.game_state, "game state", inheritance)
        if start:
            with self._world._assembly.inheriting(inheritance):
                self._start_actors()

    def _fill(self, holder: A | None, cls: type[A], role: str, inheritance: Inheritance) -> A:
        if holder is not None and type(holder) is cls:
            return holder
        lifecycle = self._world._lifecycle
        try:
            template = ActorTemplate(type=cls, name=role)
            successor = lifecycle.create(self._scope, cls, template=template)
        except PLUGIN_ERRORS as error:
            if holder is None:
                raise GameFeaturesError(f"The {role} {cls.__name__}: {describe(error)}") from error
            self._world._faults.report(error, self._scope, f"making the {role} {cls.__name__}")
            return holder
        if holder is not None:
            inheritance.note([holder])
            lifecycle.destroy(holder, EndReason.REMOVED)
            inheritance.settle()
        self._unstarted.append(successor)
        return successor

    def _run_callbacks(self) -> None:
        self._in_place = True
        self.roster.admit_all()
        callbacks = sorted(self._callbacks.values(), key=lambda callback: -callback.priority)
        for callback in callbacks:
            if callback.priority > 0:
                self._run(callback)
        self.roster.spawn_due_pawns()
        for callback in callbacks:
            self._run(callback)

    def _run(self, callback: _Callback) -> None:
        if id(callback.step) in self._callbacks:
            callback.step.end()
            try:
                callback.call()
            except PLUGIN_ERRORS as error:
                self._world._faults.report(error, callback.step.scope, callback.step.what)

    def _match_pawns_to_data(self) -> None:
        if self.plan is not None:
            self.roster.retire_outdated_pawns()
        if self._in_place:
            self.roster.spawn_due_pawns()
