"""The world: everything that a feature can reach in one running game."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random
from typing import Any, TypeVar, get_args, overload

from gamefeatures.basics.errors import PLUGIN_ERRORS, NotFoundError, SpawnError
from gamefeatures.basics.listeners import Listeners
from gamefeatures.basics.scope import GAME, HOST, LedgerLine, Owner, Scope, callable_name
from gamefeatures.world.actor import Actor
from gamefeatures.world.assembly import Assembly
from gamefeatures.world.chance import Chance
from gamefeatures.world.clock import Clock, Schedule
from gamefeatures.world.component import Component, EndReason
from gamefeatures.world.cues import Cue, Cues
from gamefeatures.world.data import Library, WorldData
from gamefeatures.world.events import Events
from gamefeatures.world.faults import Fault, FaultLog
from gamefeatures.world.holding import owning_scope
from gamefeatures.world.levels import Levels
from gamefeatures.world.lifecycle import IfBlocked, Lifecycle
from gamefeatures.world.population import Population, Target
from gamefeatures.world.rules import Watch
from gamefeatures.world.running_game import RunningGame
from gamefeatures.world.services import Services
from gamefeatures.world.shortcuts import Shortcuts
from gamefeatures.world.stopwatch import Stopwatch
from gamefeatures.world.templates import ActorTemplate
from gamefeatures.world.ticking import part_of
from gamefeatures.world.timers import Timers

T = TypeVar("T")
A = TypeVar("A", bound=Actor)


class World:
    """The actors, time, events, services and data of one game. `engine.open` makes one."""

    game: RunningGame
    authority: bool
    """Whether this world decides what happens. False on a network client."""
    scope: Scope
    """For host programs and tests. A feature uses the scope that it is given."""
    settings: Mapping[str, Mapping[str, Any]]
    """`settings[feature][key]`: read-only, and always current."""
    levels: Levels
    """The streamed levels that are visible, and the way to load others."""
    faults: list[Fault]
    """What plugin code raised while the game went on, here or in its earlier worlds.

    Past 1,000, it holds the first 500 and the latest 500.
    """

    def __init__(
        self,
        game: RunningGame,
        library: Library,
        engine_services: Services,
        *,
        seed: int | str,
        tick_rate: int,
        authority: bool,
        faults: FaultLog,
        ids: Iterator[int],
    ) -> None:
        self.game = game
        self.authority = authority
        self._chance = Chance(seed)
        self._clock = Clock(tick_rate)
        self._faults = faults
        self.faults = self._faults.faults
        self._population = Population()
        self._assembly: Assembly = Assembly(self)
        self._shortcuts = Shortcuts(self, self._population, self._assembly.ticks)
        self._lifecycle: Lifecycle = Lifecycle(self, ids)
        self.levels = Levels(self)
        self._events = Events()
        self._cues = Cues(self._faults.report)
        self._serials = itertools.count()
        self._services = Services(engine_services)
        self._ability_waits = Schedule(self._clock)
        self._input_readers = Listeners(self._faults.report)
        self._stopwatch = Stopwatch()
        self._timers = Timers(self._clock, self._faults.report, self._stopwatch)
        self._data = WorldData(library, self.emit, self._rank)
        self.settings = self._data.settings
        self._ranks: dict[str, int] = {}
        self._leave_delays: dict[int, tuple[Scope, Callable[[Scope], object]]] = {}
        self._removal = EndReason.REMOVED
        self._busy = 0
        self._root = Owner(GAME)._open()
        self.scope = self._open_scope(Owner(HOST))
        self._time_shift = 0.0
        self._scope_of: Callable[[str], Scope | None] = lambda feature: None

    @property
    def random(self) -> Random:
        """The only source of chance that keeps a game repeatable.

        A widget, a cue's handler and all that a `client` action adds find another generator here,
        so that they cannot change the game's.
        """
        return self._chance.current

    @property
    def ticks(self) -> int:
        """How many ticks have begun."""
        return self._clock.ticks

    @property
    def time(self) -> float:
        """Seconds of game time. A client's follows its server's."""
        return self._clock.ticks / self._clock.rate + self._time_shift

    def spawn(
        self,
        scope: Scope,
        cls: type[A],
        *components: Component,
        position: Sequence[float] | None = None,
        template: ActorTemplate | str | None = None,
        owner: Actor | None = None,
        instigator: Actor | None = None,
        setup: Callable[[A], object] | None = None,
        if_blocked: IfBlocked = "spawn",
    ) -> A:
        """Make an actor, in play on return, that lasts until it is destroyed or `scope` closes.

        `template` may be the id of a file under `actors/`. `setup` runs right after construction,
        before any hook. On a blocked spot, `if_blocked` chooses to "spawn" anyway, to move
        "nearby", or to "refuse" with a SpawnError.
        """
        lifecycle = self._lifecycle
        plain = template is None and owner is None and instigator is None and setup is None
        if plain and if_blocked == "spawn" and self._assembly.inheritance is None:
            quick: A | None = (
                None
                if lifecycle._constructing
                else self._shortcuts.spawn(scope, cls, components, lifecycle._ids.__next__)
            )
            if quick is not None:
                if position is not None:
                    quick._position_ = tuple(position)
                return quick
        if isinstance(template, str):
            template = self.data(template, ActorTemplate)
        self._check_may_spawn(cls if template is None else template.type, if_blocked)
        if owner is not None or instigator is not None:
            setup = _linking(owner, instigator, setup)
        actor = lifecycle.create(scope, cls, components, template, position, setup)
        if if_blocked != "spawn":
            lifecycle.place(actor, if_blocked)
        lifecycle.initialize(actor)
        lifecycle.begin(actor)
        self._raise_if_strict()
        return actor

    @overload
    def actors(self, target: type[A]) -> list[A]: ...
    @overload
    def actors(self, target: type[Component] = ...) -> list[Actor]: ...
    def actors(self, target: Target = Actor) -> list[Any]:
        """Return the actors of a class, or those that have a component, oldest first."""
        return self._population.matching(target)

    def actor(self, actor_id: int) -> Actor | None:
        """Return the actor with this id, or None if it has gone."""
        return self._population.actors.get(actor_id)

    @overload
    def each(self, scope: Scope, target: type[A], call: Callable[[A, Scope], object]) -> None: ...
    @overload
    def each(
        self, scope: Scope, target: Target, call: Callable[[Actor, Scope], object]
    ) -> None: ...
    def each(self, scope: Scope, target: Target, call: Callable[[Any, Scope], object]) -> None:
        """Run `call(actor, scope)` for every matching actor, now and later.

        A new actor is reached when initialized, before it begins play. The scope that is passed
        closes when the actor ends or stops matching, or when `scope` closes.
        """
        Watch(self, scope, target, call)
        self._raise_if_strict()

    def on(self, scope: Scope, event_type: type[T], listener: Callable[[T], object]) -> None:
        """Hear each event of a class or its subclasses."""
        self._events.listen(scope, event_type, listener)

    def emit(self, event: object) -> None:
        """Send an event to its listeners at once, in the order in which they began to listen."""
        audience = self._events.audiences.get(type(event))
        if audience is None:
            audience = self._events.audience(type(event))
        for listener in audience:
            try:
                # Through a name: `listener.call(event)` would be looked up as a method, slowly.
                call = listener.call
                call(event)
            except PLUGIN_ERRORS as error:
                listener.fail(error, self._faults.report)
        if self._faults.unraised:
            self._raise_if_strict()

    def cue(self, tag: str, actor: Actor, source: Actor | None = None, **amounts: float) -> None:
        """Play a cue at an actor. With no handler, nothing happens."""
        self._cues.play(tag, actor, "played", source, amounts, self._cues.predicting is actor)
        self._raise_if_strict()

    def on_cue(self, scope: Scope, tag: str, handler: Callable[[Cue], object]) -> None:
        """Handle a cue, and those of its descendants that have no handler nearer to them."""
        handling = scope.child()
        handling._presenter = self._chance.apart(scope.feature.name, "cues")
        self._cues.handle(handling, tag, handler)

    def after(self, scope: Scope, seconds: float, call: Callable[[], object]) -> None:
        """Call once, on the first tick at or after the delay. Closing `scope` cancels it."""
        self._timers.start(scope, seconds, call, repeat=False)

    def every(self, scope: Scope, seconds: float, call: Callable[[], object]) -> None:
        """Call at an interval, without drift, until `scope` closes."""
        self._timers.start(scope, seconds, call, repeat=True)

    def provide(self, scope: Scope, cls: Callable[..., object], service: object) -> None:
        """Offer `service` as `world[cls]`. A second provider of one class is refused."""
        self._services.provide(scope, cls, service)

    def get(self, cls: Callable[..., T]) -> T | None:
        """Return the world's service of this class, else the engine's, else None."""
        service: T | None = self._services.get(cls)
        return service

    def __getitem__(self, cls: Callable[..., T]) -> T:
        """Return a service, or raise a KeyError."""
        service = self.get(cls)
        if service is None:
            raise NotFoundError(
                f"No active feature provides {cls.__name__}. "
                "Name its feature under `requires` in feature.toml."
            )
        return service

    @overload
    def data(self, data_id: str) -> Any: ...
    @overload
    def data(self, data_id: str, cls: type[T]) -> T: ...
    def data(self, data_id: str, cls: type | None = None) -> Any:
        """Return the data file `feature/name` with this world's patches. Treat it as read-only.

        `cls` picks the kind, and lets a type checker know the result.
        """
        return self._data.get(data_id, cls)

    def ask(self, component: Component, question: Callable[..., T], *arguments: Any) -> T | None:
        """Call a method of someone else's component. If it raises, that component alone stops."""
        try:
            return question(*arguments) if component.ready else None
        except PLUGIN_ERRORS as error:
            self._assembly.stop(component, error, getattr(question, "__name__", "call"))
            return None

    def scope_of(self, feature: str) -> Scope | None:
        """Return a scope that lasts while a feature is in this world, to use as an `until`."""
        return self._scope_of(feature)

    def before_leaving(self, scope: Scope, call: Callable[[Scope], object]) -> None:
        """Let the scope's feature leave slowly: run `call(hold)`, then await `hold.close()`.

        The engine's `leave_seconds` ends a hold that lasts too long. A rollback, a clash or the
        end of the game does not wait.
        """
        step = scope._record(
            "leave delay", callable_name(call), lambda: self._leave_delays.pop(id(step))
        )
        self._leave_delays[id(step)] = scope, scope._bind(call)

    def waiting(self) -> list[str]:
        """Say which components have not begun play, and what each waits for."""
        return self._assembly.waiting.reasons()

    def ledger(self) -> list[LedgerLine]:
        """List who owns what, sorted. A feature that left without a trace left it as it was."""
        return sorted(self._root._ledger_())

    def profile(self, scope: Scope) -> dict[str, float]:
        """Return a dict that adds up each feature's seconds of tick time, until `scope` closes.

        A listener counts for whoever sent its event. The core's own work is under "(game)".
        """
        totals: dict[str, float] = {}
        readers = self._stopwatch.readers
        scope._record("profile", "", lambda: readers.pop([*map(id, readers)].index(id(totals))))
        readers.append(totals)
        return totals

    def _tick(self) -> None:
        if self._stopwatch.readers:
            self._stopwatch.time(GAME, self._step, self._tick_timed)
        else:
            self._step()

    def _tick_timed(self, ticker: Any, dt: float) -> None:
        part = part_of(ticker)
        if isinstance(part, Component):
            self._stopwatch.time(owning_scope(part).feature.name, ticker.tick, dt)
        else:
            feature = part._blamed_.feature.name if isinstance(part, Actor) else GAME
            self._stopwatch.time(feature, ticker.tick, dt)

    def _step(self, through: Callable[[Any, float], None] | None = None) -> None:
        ticks = self._assembly.ticks
        with self._occupied():
            self._clock.step()
            ticks.begin_tick()
            self._ability_waits.run()
            self._input_readers.tell()
            self._timers.schedule.run()
            ticks.run(self._clock.dt, through)
            if self.levels._busy:
                self.levels._work()
            self._assembly.waiting.report_stalls()

    @contextmanager
    def _occupied(self) -> Iterator[None]:
        """Keep a strict world from raising in the middle of something."""
        self._busy += 1
        try:
            yield
        finally:
            self._busy -= 1

    def _open_scope(self, owner: Owner) -> Scope:
        """Open the scope that holds all of one owner's things in this world."""
        scope = owner._open()
        self._root._own(scope)
        scope._parent = self._root
        return scope

    def _rank(self, feature: str) -> int:
        """Return a feature's place in this world's order. The host comes after them all."""
        return self._ranks.get(feature, len(self._ranks))

    def _reorder(self, features: Sequence[str]) -> None:
        self._ranks = {name: rank for rank, name in enumerate(features)}
        self._population.forget_unused()
        self._events.audiences.clear()
        self._data.features_changed()

    def _raise_if_strict(self) -> None:
        # Only the outermost call raises, so that no tick or activation is left half done.
        if not self._busy:
            self._faults.raise_if_strict()

    def _check_may_spawn(self, cls: type[Actor], if_blocked: str = "spawn") -> None:
        if getattr(cls, "_made_by_", ""):
            raise SpawnError(f"A {cls.__name__} is made by {cls._made_by_}, not by `spawn`.")
        if not self.authority and getattr(cls, "replicated", False) is True:
            raise SpawnError(
                f"{cls.__name__} is replicated, so only the server spawns it. "
                'Give the action `side = "server"`.'
            )
        if if_blocked != "spawn" and if_blocked not in get_args(IfBlocked):
            raise SpawnError(f"`if_blocked` is one of {get_args(IfBlocked)}, not {if_blocked!r}.")


def _linking(
    owner: Actor | None, instigator: Actor | None, setup: Callable[[A], object] | None
) -> Callable[[A], None]:
    def link(actor: A) -> None:
        actor.owner, actor.instigator = owner, instigator
        if setup is not None:
            setup(actor)

    return link
