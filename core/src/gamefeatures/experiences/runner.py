"""Carries out plans in one world: the first builds the game, and each later one changes it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Protocol, TypeVar

from gamefeatures.experiences.load_callbacks import LoadCallbacks
from gamefeatures.experiences.plan import Plan
from gamefeatures.experiences.setup import (
    Setup,
    serialise_patches,
    server_patches,
    shared_order,
    stamp,
)
from gamefeatures.kernel.activation.active_features import Scene
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.activation.steps import FeatureRequest, Wanted
from gamefeatures.kernel.base.errors import (
    PLUGIN_ERRORS,
    DataError,
    GameFeaturesError,
    describe,
    did_you_mean,
)
from gamefeatures.kernel.base.requests import Job, SlowStep
from gamefeatures.kernel.base.scope import GAME, Scope
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.media import replacement_clashes
from gamefeatures.kernel.discovery.resolver import ordered
from gamefeatures.kernel.features.action_list import raise_caught
from gamefeatures.kernel.state.records import State
from gamefeatures.kernel.state.restore import Restoration, restore
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Origin
from gamefeatures.kernel.world.ownership import is_own
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.maps.map_actors import MapActors, PlacedMap
from gamefeatures.maps.map_source import MapSource
from gamefeatures.maps.urls import AFTER_PASSWORD, is_password
from gamefeatures.memory.parking import PERSON, UNPLACED, Parking, Return, SavedWorld
from gamefeatures.memory.pieces import is_empty, joined
from gamefeatures.players.actors import GameMode, GameState, PlayerStart
from gamefeatures.players.roles import RoleClasses
from gamefeatures.players.roster import Roster

A = TypeVar("A", bound=Actor)


@dataclass(frozen=True, eq=False)
class PreparedPlan:
    """A plan whose code is loaded."""

    plan: Plan
    roles: RoleClasses
    templates: list[ActorTemplate] = field(default_factory=list)
    """Those of the map's actors, if they were decoded ahead. They serve once."""


class TrialPassedError(GameFeaturesError):
    """Takes back a plan that was only being tried."""


class RunnerHost(Protocol):
    """The game that a world belongs to."""

    @property
    def ended(self) -> bool: ...

    @property
    def host_classes(self) -> dict[str, type]:
        """The classes of no feature that the game's saved states may name."""

    def attempt(self) -> AbstractContextManager[None]: ...

    def switched_to(self, runner: ExperienceRunner) -> AbstractContextManager[None]:
        """Make a world the current one for a while. During travel a game has several."""

    def settled(
        self, runner: ExperienceRunner, rebuilt: Collection[str] | None, new_map: bool
    ) -> None:
        """A change has been completed in a world."""


class ExperienceRunner(Scene):
    """One world's map, roles and players, which it keeps true to the plan around its features."""

    def __init__(self, features: FeatureRegistry, kernel: Kernel, host: RunnerHost) -> None:
        super().__init__(features.queue)
        self.kernel, self.world = kernel, kernel.world
        self.plan: Plan | None = None
        self.active = features.add_world(kernel, self)
        self.roster = kernel.extension(Roster)
        self.scope = kernel.open_scope(GAME)
        self._own_actors = kernel.origins.maker("game", self.scope)
        self._features, self._host = features, host
        self._map_actors = kernel.extension(MapActors)
        self._loader = self._map_actors.source = MapSource(features, kernel)
        self.parking = kernel.extension(Parking)
        self.parking.features, self.parking.classes = features, host.host_classes
        self._returning: Return | None = None
        self._resuming: tuple[Return, Restoration] | None = None
        self._placed: PlacedMap | None = None
        self._callbacks = LoadCallbacks(kernel)
        self._setup: tuple[object, Setup] | None = None
        self._begun = self._in_place = self._levels_due = self._has_new_map = False

    def resume(self, plan: Plan, worlds: Sequence[SavedWorld]) -> None:
        """Let a world that is yet to be built go on from saved ones. See `finish_resuming`."""
        parking, kernel = self.parking, self.kernel
        parking.pieces = reduce(joined, [each.parked for each in worlds], {})
        features = [each.name for each in self._all_features(plan)]
        names, states = parking.awaited(features), [each.state for each in worlds]
        if states and states[-1].ticks is None:  # It comes from another world.
            states[-1:-1] = parking.pieces.pop(UNPLACED, ())
        if names or any(each.ticks is not None or not is_empty(each) for each in states):
            piece = Return(parking, features, names, states)
            if piece.state.data.ticks is not None:
                kernel.chance.start_again(piece.state.data.seed)
            self._resuming = piece, Restoration(kernel, piece.state).__enter__()
            kernel.origins.restorer.note(self._own_actors)  # type: ignore[union-attr]

    def catch_up(self, carried: SavedWorld) -> None:
        """Take over what lasts from the transition map, which came after this world was built."""
        people = {name: each for name, each in carried.parked.items() if name.startswith(PERSON)}
        others = {n: e for n, e in self.parking.pieces.items() if not n.startswith(PERSON)}
        self.parking.pieces = others | people
        if not is_empty(carried.state):
            piece = Return(self.parking, self.kernel.feature_scopes, (), [carried.state])
            with self.working(), restore(self.world, piece.state):
                piece.complete()

    def spawn_own_actors(self) -> None:
        self.game_mode = self._spawn(GameMode, "mode") if self.world.authority else None
        self.game_state = self._spawn(GameState, "state")

    def prepare(self, plan: Plan) -> Job[PreparedPlan]:
        """Load all that a plan needs."""
        features = self._features
        self.wanted_for(PreparedPlan(plan, RoleClasses())).check(self.world.authority)
        features.reach_initial_states(features.catalog.registered(), plan.disabled)
        if plan.mods:
            yield from features.loader.load([e for e in plan.features if e not in plan.mods])
            yield from features.loader.load_each(plan.mods)
        yield from features.loader.load([*plan.features], plan.action_sets)
        roles = yield SlowStep(plan.role_classes, f"preparing {plan.experience}", 0.9)
        templates = []
        if self._placed is None:
            decode = partial(self._templates, plan)
            templates = yield SlowStep(decode, f"preparing {plan.map.place}", 0.95)
        yield from features.loader.load([*plan.features], plan.action_sets)
        return PreparedPlan(plan, roles, templates)

    def wanted_for(self, prepared: PreparedPlan) -> Wanted:
        plan = prepared.plan
        disabled = dict.fromkeys(plan.disabled) if plan.choices.setup else plan.disabled
        request = FeatureRequest(plan.roots, plan.features, plan.action_sets, disabled)
        wanted = self.active.wanted.with_request(self, request)
        retry = bool(plan.mods) or plan.is_trial
        return replace(wanted, plan=prepared, order=plan.order, mods=plan.mods, may_retry=retry)

    def begin(self) -> None:
        """Declare the first experience loaded: run its callbacks, and spawn the players' pawns."""
        with self.working():
            self._begun = True
            self._run_callbacks()
            self._has_new_map = False

    def finish_resuming(self) -> list[BaseException]:
        """Bring back what play had made. Return what was raised in that, and reported."""
        if self._resuming is None:
            return []
        (piece, restoration), self._resuming = self._resuming, None
        with self.working():
            restoration.finish()
            self.parking.keep_unplaced(piece.state.data, restoration)
            piece.complete()
            self._map_actors.park_removed(piece.state.data)
            self._map_actors.follow_features()
        failures = restoration.failures
        restoration.release()
        return failures

    def when_loaded(self, scope: Scope, call: Callable[[], object], priority: int) -> None:
        self._callbacks.add(scope, call, priority, at_once=self._in_place)

    def setup(self) -> Setup:
        """Return the same object until something in it changes, or files are read again."""
        plan, wanted, features = self.plan, self.active.wanted, self._features
        if plan is None:
            raise GameFeaturesError("The game has not opened yet.")
        if self._setup is not None and self._setup[0] is wanted:
            return self._setup[1]
        sides = {f: s for f, s in wanted.sides().items() if self.world.authority or s != "server"}
        of_servers = [*server_patches(features, sides, plan.order)]
        setup = Setup(
            map=plan.map.shared_id,
            start=plan.url.start,
            experience=plan.experience,
            pawn=plan.pawn,
            order=tuple(name for name in plan.order if features.catalog.find(name) in sides),
            features=tuple(map(stamp, sides, sides.values())),
            patches=serialise_patches(
                [*plan.users_overrides, *plan.url_overrides], features, sides
            ),
            server_patches=tuple(patch for _, patch in of_servers),
            places=tuple(after for after, _ in of_servers),
            shared_order=shared_order(sides, plan.order),
        )
        self._setup = wanted, self._setup[1] if self._setup and self._setup[1] == setup else setup
        return self._setup[1]

    def reread(self, changed: Collection[str]) -> None:
        """Follow data files that have been read again."""
        self._setup = None
        with self.working():
            self.kernel.data.reread(changed)
            self.settle(None)

    def close(self, reason: EndReason) -> None:
        """End the world in the reverse of its making: players, the map, features, the rest."""
        kernel = self.kernel
        kernel.origins.restorer = self._resuming = self._returning = None
        kernel.components.removal, self._begun, self._in_place = reason, False, False
        with self.working():
            self.roster.remove_all()
            kernel.faults.close(self.world.scope)
            self._remove_map()
            kernel.faults.close(self.scope)
            self._features.worlds.pop(kernel).close()
            kernel.faults.close(kernel.root)
        kernel.close_extensions()

    # The points of a change. `Scene` says what each is for.

    @property
    def is_over(self) -> bool:
        return self._host.ended

    @contextmanager
    def working(self) -> Iterator[None]:
        with self.kernel.activity, self._host.switched_to(self), self.kernel.chance.of_game():
            yield

    def attempt(self) -> AbstractContextManager[None]:
        return self._host.attempt()

    def has_parked(self, features: Collection[str]) -> bool:
        return self._resuming is None and bool(self.parking.awaited(features))

    def with_parked(self, state: State, features: Collection[str]) -> State:
        self._returning = Return(self.parking, features, self.parking.awaited(features), onto=state)
        return self._returning.state

    def withdraw(
        self,
        prepared: PreparedPlan | None,
        leaving: Collection[str],
        is_stale: Callable[[type], bool],
        back: bool,
    ) -> None:
        self._in_place, self._returning = False, None
        wanted = prepared.roles if prepared else RoleClasses()
        kept = {
            role: (cls, author)
            for role, (cls, author) in self.roster.roles.classes.items()
            if not (author in leaving or is_stale(cls) or (back and cls is not wanted.of(role)[0]))
        }
        self.roster.change_classes(replace(self.roster.roles, classes=kept), construct=False)
        if self._placed is not None and self._map_needs_rebuild(prepared, leaving, is_stale):
            self._remove_map()

    def before_features(self, prepared: PreparedPlan) -> None:
        plan, data = prepared.plan, self.kernel.data
        if self.kernel.origins.restorer is not None:  # Files may have been read again.
            data.reread(())
            self._loader.forget()
        if plan is not self.plan:
            self.plan, self.parking.remembers = plan, plan.remember and self.world.authority
            data.override([*plan.overrides, *plan.url_overrides])
        if self._placed is None:
            self._create_map(prepared)

    def after_features(self, prepared: PreparedPlan, back: bool) -> None:
        kernel, placed = self.kernel, self._placed
        self._map_actors.hand_over()
        if self._levels_due:
            if not back:
                self._map_actors.check_patches()
            self._map_actors.follow_features(is_new=True)
        authors = [
            kernel.scope_of(name) or self.scope for _, name in prepared.roles.classes.values()
        ]
        with kernel.faults.catching([] if back else [each.feature for each in authors]) as caught:
            self.roster.change_classes(prepared.roles, construct=not back)
            raise_caught(caught, "The experience cannot start")
        due, self._levels_due = self._levels_due, False
        if due and placed is not None and placed.map.levels:
            from gamefeatures.maps.levels import LevelStreamer

            streamer = self.kernel.extension(LevelStreamer)
            streamer.list_all(placed.maker.scope, placed.map.levels, placed.map, ())

    def start(self, prepared: PreparedPlan, back: bool) -> None:
        if not back:
            self.kernel.data.check_overrides()
            self._map_actors.check_patches()
            self.roster.check_pawn_data()
        self.kernel.actors.release_starts()
        if self.active.wanted.plan is None:
            self._check_start(prepared.plan)
        if prepared.plan.is_trial:
            raise TrialPassedError

    def before_retiring(self) -> None:
        if self._returning is not None:
            self._returning.complete()
        self._returning = None
        self.roster.retire_replaced_pawns()

    def settle(self, rebuilt: Collection[str] | None) -> None:
        if self.active.wanted.plan is None:
            return
        self._map_actors.follow_features()
        self.roster.follow_data()
        for clash in replacement_clashes(
            (e.name, e.manifest.replaces) for e in self.active.features
        ):
            self._features.notice(str(clash))
        if self._begun:
            self._run_callbacks()
        if self._begun and self.kernel.origins.restorer is None:
            new_map, self._has_new_map = self._has_new_map, False
            if rebuilt or new_map:
                self._setup = None  # No hash covers pictures, so a renderer goes by the object.
            self._host.settled(self, rebuilt, new_map)

    def _run_callbacks(self) -> None:
        self._in_place = True
        self._callbacks.run(between=self.roster.spawn_due_pawns)

    def _spawn(self, cls: type[A], name: str) -> A:
        actor = self.kernel.actors.create(self.scope, cls, origin=Origin(self._own_actors, name))
        self.kernel.actors.start([actor])
        return actor

    def _all_features(self, plan: Plan) -> list[FeatureRecord]:
        leased = [*self.active.wanted.sides(), *self._features.leased_everywhere(plan.disabled)]
        return ordered({*plan.features, *leased}, plan.order)

    def _templates(self, plan: Plan) -> list[ActorTemplate]:
        features = self._all_features(plan)
        return [self._loader.template(plan.map, index, features) for index in range(plan.map.size)]

    def _create_map(self, prepared: PreparedPlan) -> None:
        """Create the map's actors, so that actions find them. They start once features are in."""
        kernel, plan, feature = self.kernel, prepared.plan, prepared.plan.map.feature
        templates = [*prepared.templates] or self._templates(plan)
        prepared.templates.clear()
        scope = (
            kernel.open_scope(feature.name, feature.version, True)
            if feature
            else self.scope.child()
        )
        placed = self._placed = PlacedMap(plan.map.id, plan.map, kernel.origins.maker("map", scope))
        self._levels_due = self._has_new_map = True
        kernel.actors.hold_starts()
        features = self._all_features(plan)
        for index, template in enumerate(templates):
            try:
                if actor := self._map_actors.create(placed, index, template, features):
                    kernel.actors.start_unless_held([actor])
            except PLUGIN_ERRORS as error:
                raise (plan.map.place / "actors" / index).error(describe(error)) from error
        self.roster.start_name = plan.url.start
        self.roster.free_spot = plan.map.data.free_spot or (0.0, 0.0)

    def _map_needs_rebuild(
        self,
        prepared: PreparedPlan | None,
        leaving: Collection[str],
        is_stale: Callable[[type], bool],
    ) -> bool:
        game_map = self._placed.map if self._placed else None
        if prepared is None or game_map is None or game_map is not prepared.plan.map:
            return True
        if game_map.feature is not None and game_map.feature.name in leaving:
            return True
        actors = self.world.actors() if leaving and game_map.data.actors else []
        return any(
            is_stale(type(part))
            for actor in actors
            if actor.level == game_map.id
            for part in (actor, *filter(is_own, actor.components))
        )

    def _remove_map(self) -> None:
        placed, self._placed = self._placed, None
        if placed is not None:
            self.kernel.faults.close(placed.maker.scope)

    def _check_start(self, plan: Plan) -> None:
        start, names = plan.url.start, [each.name for each in self.world.actors(PlayerStart)]
        if start and start.casefold() not in map(str.casefold, names):
            if any(map(is_password, plan.url.options)):
                raise DataError(f"{plan.map.place} has no such player start. {AFTER_PASSWORD}")
            hint = did_you_mean(start, names)
            raise DataError(f'{plan.map.place} has no player start named "{start}".{hint}')
