"""Carries out plans in one world: the first builds the game, and each later one changes it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TypeVar

from gamefeatures.abilities.sets import AbilitySet
from gamefeatures.basics.errors import (
    PLUGIN_ERRORS,
    DataError,
    GameFeaturesError,
    describe,
    did_you_mean,
)
from gamefeatures.basics.scope import GAME, Owner, Scope
from gamefeatures.basics.urls import AFTER_PASSWORD, is_password
from gamefeatures.features.action_list import ActionList, raise_caught
from gamefeatures.features.change import Steps
from gamefeatures.features.feature import Feature
from gamefeatures.features.requests import Job, LoadState, Request, Work
from gamefeatures.features.stage import Want
from gamefeatures.features.subsystem import FeatureSubsystem
from gamefeatures.game.atlas import MapAtlas
from gamefeatures.game.callbacks import LoadCallbacks
from gamefeatures.game.plan import Plan
from gamefeatures.game.setup import Setup, carried, stamp
from gamefeatures.players.actors import GameMode, GameState, PlayerStart
from gamefeatures.players.pawn_data import PawnData
from gamefeatures.players.roster import Cast, Roster
from gamefeatures.world.actor import Actor
from gamefeatures.world.component import EndReason
from gamefeatures.world.inheritance import Inheritance
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.world import World

A = TypeVar("A", bound=Actor)


class Director:
    def __init__(
        self,
        features: FeatureSubsystem,
        world: World,
        focus: Callable[[Director], AbstractContextManager[None]],
    ) -> None:
        self.world = world
        self.plan: Plan | None = None
        self.stage = features._open_stage(world)
        self.stage.on_settled = self._match_pawns_to_data
        self.stage.around = self._working
        world._scope_of = self.stage.scope_of
        self.roster = Roster(world, self.stage.scope_of)
        self.scope = world._open_scope(Owner(GAME))
        self.game_mode = self._spawn(GameMode) if world.authority else None
        self.game_state = self._spawn(GameState)
        self._features = features
        self._focus = focus
        self._level_scope = self.scope.child()
        self._atlas = world.levels._source = MapAtlas(features, world, lambda: self.stage.active)
        self._setup: tuple[Plan, list[Feature], Setup] | None = None
        self._in_place = self._has_map = self._withdrawn = False
        self._callbacks = LoadCallbacks(world._faults.report)

    def carry_out(self, plan: Plan, request: Request) -> Job[None]:
        build = yield from self.prepare(plan)
        request.state, request.waiting_for = LoadState.ACTIVATING, f"activating {plan.experience}"
        build()
        request.state = LoadState.LOADED
        self.begin()

    def prepare(self, plan: Plan) -> Job[Callable[[], None]]:
        """Load all that a plan needs, and return the function that applies it."""
        want = Want(tuple(plan.features), tuple(plan.extras), plan.disabled, plan.roots)
        self.stage.check(self, want)
        registered = self._features._catalog.already_registered()
        self._features._reach_initial_states(registered, plan.disabled)
        yield from self._features._loader.load(want.features, want.extras)
        cast = yield Work(plan.cast, f"preparing {plan.experience}", 0.9)
        templates = []
        if not self._has_map:
            decode = partial(self._templates, plan)
            templates = yield Work(decode, f"preparing {plan.map.place}", 0.95)
        yield from self._features._loader.load(want.features, want.extras)

        def build() -> None:
            with self._working():
                self._apply(plan, want, cast, templates)

        return build

    def begin(self) -> None:
        """Declare the experience loaded: run its callbacks, and spawn the players' pawns."""
        with self._working():
            self._run_callbacks()

    def setup(self) -> Setup:
        """Return the same object for as long as nothing in it has changed."""
        plan, features, active = self.plan, self._features, list(self.stage.active)
        if plan is None:
            raise GameFeaturesError("The game has not opened yet.")
        if self._setup is None or self._setup[0] is not plan or self._setup[1] != active:
            sides = self.stage.sides()
            servers = [f for f in sides if sides[f] != "both" and f._manifest.side != "client"]
            of_servers = [patch for each in servers for patch in features._loader.patches(each)]
            self._setup = (
                plan,
                active,
                Setup(
                    map=plan.map.shared_id,
                    start=plan.url.start,
                    experience=plan.experience,
                    pawn=plan.pawn,
                    features=tuple(map(stamp, sides, sides.values())),
                    patches=carried([*plan.users_overrides, *plan.url_overrides], features),
                    server_patches=carried(of_servers, features),
                ),
            )
        return self._setup[2]

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int) -> None:
        self._callbacks.add(scope, call, priority, at_once=self._in_place)

    def withdraw(
        self,
        features: Collection[Feature],
        extras: Collection[ActionList],
        estate: Inheritance,
        with_map: bool,
    ) -> None:
        """Take parts out for a reload, noting their values. Nothing may tick until `restore`."""
        stage, names = self.stage, {each.name for each in features}
        self._in_place, self._withdrawn = False, True
        with self._working():
            estate.note(each for each in self.world.actors() if each.level is None)
            if any(author in names for _, author in self.roster.cast.classes.values()):
                self.roster.recast(Cast(pawn=self.roster.cast.pawn))
            if with_map:
                self.world._faults.close(self._level_scope)
                self._level_scope, self._has_map = self.scope.child(), False
            units: list[Feature | ActionList] = [*stage.features, *stage.extras]
            for unit in reversed(units):
                if unit in features or unit in extras:
                    stage.take_out(unit)
            estate.settle()

    def restore(self, plan: Plan, estate: Inheritance) -> Job[None]:
        self.world._data.reread(())
        self._atlas.forget()
        build = yield from self.prepare(plan)
        with self.world._assembly.inheriting(estate):
            build()
            self._withdrawn, self._setup = False, None
            self.begin()

    def reread(self, changed: Collection[str]) -> None:
        """Follow data files that have been read again."""
        self._setup = None
        with self._working():
            self.world._data.reread(changed)
            self.stage.settle()

    def close(self, reason: EndReason) -> None:
        """End the world in the reverse of its making: players, the map, features, the rest."""
        world = self.world
        world._removal, self._in_place = reason, False
        with self._working():
            self.roster.close()
            for scope in (world.scope, self._level_scope, self.scope):
                world._faults.close(scope)
            self._features._close_stage(world)
            world._faults.close(world._root)
        world.levels._close()

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Point `world.game` at this world, which during travel is not always the current one."""
        with self._focus(self), self.world._occupied(), self.world._chance.of_game():
            yield

    def _templates(self, plan: Plan) -> list[ActorTemplate]:
        features = self._all_features(plan)
        return [self._atlas.template(plan.map, index, features) for index in range(plan.map.size)]

    def _all_features(self, plan: Plan) -> list[Feature]:
        return [*dict.fromkeys([*plan.features, *self._features._leased_everywhere(plan.disabled)])]

    def _spawn(self, cls: type[A]) -> A:
        actor = self.world._lifecycle.create(self.scope, cls)
        self.world._lifecycle.start([actor])
        return actor

    def _apply(self, plan: Plan, want: Want, cast: Cast, templates: list[ActorTemplate]) -> None:
        world, before, old_cast = self.world, self.plan, self.roster.cast
        new_map, self._has_map = not self._has_map, True

        def prepare() -> None:
            self._atlas.objects.bind()
            self._recast_or_fail(cast)
            if new_map and plan.map.levels:
                world.levels._list(self._level_scope, plan.map.levels, plan.map, ())

        def verify() -> None:
            world._data.check_overrides()
            if plan.pawn is not None:
                for ability_set in world.data(plan.pawn, PawnData).ability_sets:
                    world.data(ability_set, AbilitySet)
            world._lifecycle.release_level()
            if before is None:
                self._check_start(plan)

        def retreat() -> None:
            self.roster.recast(Cast(), only_if_not=old_cast)
            self._follow(before)

        def restore() -> None:
            self.roster.recast(old_cast, construct=False)
            self._in_place = before is not None and not self._withdrawn

        steps = Steps(
            prepare=prepare,
            verify=verify,
            commit=self.roster.retire_outdated_pawns,
            retreat=retreat,
            restore=restore,
        )
        self.stage.check(self, want)
        self._in_place = False
        self._follow(plan)
        if new_map:
            self._create_actors(plan, templates)
            self.stage.open = True
        try:
            self.stage.change(self, want, steps)
        finally:
            if self.plan is before is not None and not self._withdrawn:
                self._run_callbacks()

    def _follow(self, plan: Plan | None) -> None:
        self.plan = plan
        self.world._data.override([*plan.overrides, *plan.url_overrides] if plan else [])

    def _create_actors(self, plan: Plan, templates: list[ActorTemplate]) -> None:
        """Create the map's actors, so that actions find them. They start once features are in."""
        world, game_map, lifecycle = self.world, plan.map, self.world._lifecycle
        if feature := game_map.feature:
            owner = Owner(feature.name, feature.version, world.settings)
            self._level_scope = world._open_scope(owner)

        lifecycle.hold_level()
        scope, features = self._level_scope, self._all_features(plan)
        for index, template in enumerate(templates):
            try:
                ahead = template, features
                if actor := self._atlas.create(scope, game_map.id, game_map, index, (), ahead):
                    lifecycle.start_with_level([actor])
            except PLUGIN_ERRORS as error:
                raise (game_map.place / "actors" / index).error(describe(error)) from error
        self.roster.start_name = plan.url.start
        self.roster.free_spot = game_map.data.free_spot or (0.0, 0.0)

    def _check_start(self, plan: Plan) -> None:
        start, names = plan.url.start, [each.name for each in self.world.actors(PlayerStart)]
        if start and start.casefold() not in map(str.casefold, names):
            if any(map(is_password, plan.url.options)):
                raise DataError(f"{plan.map.place} has no such player start. {AFTER_PASSWORD}")
            hint = did_you_mean(start, names)
            raise DataError(f'{plan.map.place} has no player start named "{start}".{hint}')

    def _recast_or_fail(self, cast: Cast) -> None:
        authors = [self.stage.scope_of(name) or self.scope for _, name in cast.classes.values()]
        with self.world._faults.catching([scope.feature for scope in authors]) as caught:
            self.roster.recast(cast)
            raise_caught(caught, "The experience cannot start")

    def _run_callbacks(self) -> None:
        self._in_place = True
        self._callbacks.run(between=self.roster.spawn_due_pawns)

    def _match_pawns_to_data(self) -> None:
        if self.plan is not None and self.stage.open:
            self._atlas.objects.follow_features()
        if self.plan is not None:
            self.roster.retire_outdated_pawns()
        if self._in_place:
            self.roster.spawn_due_pawns()
