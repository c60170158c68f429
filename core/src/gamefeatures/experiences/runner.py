"""Carries out plans in one world: the first builds the game, and each later one changes it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeVar

from gamefeatures.experiences.load_callbacks import LoadCallbacks
from gamefeatures.experiences.plan import Plan
from gamefeatures.experiences.resumption import Resumption
from gamefeatures.experiences.setup import (
    Setup,
    serialise_patches,
    server_patches,
    shared_order,
    stamp,
)
from gamefeatures.experiences.world_map import WorldMap
from gamefeatures.kernel.activation.active_features import Scene
from gamefeatures.kernel.activation.registry import FeatureRegistry
from gamefeatures.kernel.activation.steps import FeatureRequest, Wanted
from gamefeatures.kernel.base.errors import (
    GameFeaturesError,
)
from gamefeatures.kernel.base.requests import Job, SlowStep
from gamefeatures.kernel.base.scope import GAME, Scope
from gamefeatures.kernel.discovery.feature import FeatureRecord
from gamefeatures.kernel.discovery.media import replacement_clashes
from gamefeatures.kernel.discovery.resolver import ordered
from gamefeatures.kernel.features.action_list import raise_caught
from gamefeatures.kernel.state.records import State
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.component import EndReason
from gamefeatures.kernel.world.kernel import Kernel
from gamefeatures.kernel.world.origins import Origin
from gamefeatures.kernel.world.templates import ActorTemplate
from gamefeatures.memory.parking import Parking, SavedWorld
from gamefeatures.players.actors import GameMode, GameState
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
        self._map = WorldMap(features, kernel)
        self.parking = kernel.extension(Parking)
        self.parking.features, self.parking.classes = features, host.host_classes
        self._resumption = Resumption(kernel)
        self._callbacks = LoadCallbacks(kernel)
        self._setup: tuple[object, Setup] | None = None
        self._begun = self._in_place = self._has_new_map = False

    def resume(self, plan: Plan, worlds: Sequence[SavedWorld]) -> None:
        """Let a world that is yet to be built go on from saved ones. See `finish_resuming`."""
        features = [each.name for each in self._all_features(plan)]
        self._resumption.start(features, worlds, self._own_actors)

    def finish_resuming(self) -> list[BaseException]:
        return self._resumption.finish(self.working())

    def catch_up(self, carried: SavedWorld) -> None:
        self._resumption.catch_up(carried, self.working())

    def spawn_own_actors(self) -> None:
        self.game_mode = self._spawn(GameMode, "mode") if self.world.authority else None
        self.game_state = self._spawn(GameState, "state")

    def prepare(self, plan: Plan) -> Job[PreparedPlan]:
        """Load all that a plan needs."""
        features = self._features
        self.wanted_for(PreparedPlan(plan, RoleClasses())).check(self.world.authority)
        features.reach_initial_states(features.catalog.registered(), plan.disabled)
        if plan.mods:
            mods = {*plan.mods}
            yield from features.loader.load([e for e in plan.features if e not in mods])
            yield from features.loader.load_each(plan.mods)
        yield from features.loader.load([*plan.features], plan.action_sets)
        roles = yield SlowStep(plan.role_classes, f"preparing {plan.experience}", 0.9)
        templates = []
        if self._map.placed is None:
            decode = partial(self._map.templates, plan, self._all_features(plan))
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
        self._resumption.cancel()
        kernel.components.removal, self._begun, self._in_place = reason, False, False
        with self.working():
            self.roster.remove_all()
            kernel.faults.close(self.world.scope)
            self._map.remove()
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

    def stands_still(self, prepared: PreparedPlan | None, entering: Collection[str]) -> bool:
        if prepared is None or not self._begun or self.kernel.origins.restorer is not None:
            return False
        authors = [author for _, author in prepared.roles.classes.values()]
        keeps_roles = self.roster.roles == prepared.roles and set(entering).isdisjoint(authors)
        return keeps_roles and self._map.stands_still(prepared.plan, entering)

    def has_parked(self, features: Collection[str]) -> bool:
        return self._resumption.has_parked(features)

    def with_parked(self, state: State, features: Collection[str]) -> State:
        return self._resumption.unpark(state, features)

    def withdraw(
        self,
        prepared: PreparedPlan | None,
        leaving: Collection[str],
        is_stale: Callable[[type], bool],
        back: bool,
    ) -> None:
        self._in_place = False
        self._resumption.cancel_unparking()
        wanted = prepared.roles if prepared else RoleClasses()
        kept = {
            role: (cls, author)
            for role, (cls, author) in self.roster.roles.classes.items()
            if not (author in leaving or is_stale(cls) or (back and cls is not wanted.of(role)[0]))
        }
        self.roster.change_classes(replace(self.roster.roles, classes=kept), construct=False)
        if self._map.is_outdated(prepared.plan if prepared else None, leaving, is_stale):
            self._map.remove()

    def before_features(self, prepared: PreparedPlan) -> None:
        plan, data = prepared.plan, self.kernel.data
        if self.kernel.origins.restorer is not None:  # Files may have been read again.
            data.reread(())
            self._map.source.forget()
        if plan is not self.plan:
            self.plan, self.parking.remembers = plan, plan.remember and self.world.authority
            data.override([*plan.overrides, *plan.url_overrides])
        if self._map.placed is None:
            features = self._all_features(plan)
            templates = [*prepared.templates] or self._map.templates(plan, features)
            prepared.templates.clear()
            self._has_new_map = True
            self._map.create(plan, features, templates, self.scope)
            self.roster.start_name = plan.url.start
            self.roster.free_spot = plan.map.data.free_spot or (0.0, 0.0)

    def after_features(self, prepared: PreparedPlan, back: bool) -> None:
        kernel = self.kernel
        self._map.take_in_features(back)
        authors = [
            kernel.scope_of(name) or self.scope for _, name in prepared.roles.classes.values()
        ]
        with kernel.faults.catching([] if back else [each.feature for each in authors]) as caught:
            self.roster.change_classes(prepared.roles, construct=not back)
            raise_caught(caught, "The experience cannot start")
        self._map.list_levels()

    def start(self, prepared: PreparedPlan, back: bool) -> None:
        if not back:
            self.kernel.data.check_overrides()
            self._map.actors.check_patches()
            self.roster.check_pawn_data()
        self.kernel.actors.release_starts()
        if self.active.wanted.plan is None:
            self._map.check_start(prepared.plan)
        if prepared.plan.is_trial:
            raise TrialPassedError

    def before_retiring(self) -> None:
        self._resumption.complete_unparking()
        self.roster.retire_replaced_pawns()

    def settle(self, rebuilt: Collection[str] | None) -> None:
        if self.active.wanted.plan is None:
            return
        self._map.actors.follow_features()
        self.roster.follow_data()
        replacing = self.active.replacing and self.active.lineup.in_order(self.active.replacing)
        for clash in replacement_clashes((e.name, e.manifest.replaces) for e in replacing):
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
