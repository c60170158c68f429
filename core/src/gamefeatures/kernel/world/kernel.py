"""The machinery of one world, and the seams that layers such as abilities and levels build on."""

from __future__ import annotations

from bisect import insort
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, TypeVar

from gamefeatures.kernel.base.activity import Activity
from gamefeatures.kernel.base.events import Events
from gamefeatures.kernel.base.faults import FaultLog
from gamefeatures.kernel.base.listeners import ignore
from gamefeatures.kernel.base.profiler import FeatureProfiler
from gamefeatures.kernel.base.scope import GAME, Observer, Owner, Scope
from gamefeatures.kernel.base.services import Services
from gamefeatures.kernel.data.source import Library
from gamefeatures.kernel.data.world_data import WorldData
from gamefeatures.kernel.time.chance import Chance
from gamefeatures.kernel.time.clock import Clock
from gamefeatures.kernel.world.actor import Actor, fault_scope
from gamefeatures.kernel.world.actor_lifecycle import ActorIds, ActorLifecycle
from gamefeatures.kernel.world.authority import Authority
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.component_lifecycle import ComponentLifecycle
from gamefeatures.kernel.world.index import ActorIndex
from gamefeatures.kernel.world.origins import Origins
from gamefeatures.kernel.world.overrides import Overrides
from gamefeatures.kernel.world.ownership import owning_scope
from gamefeatures.kernel.world.ticking import part_of
from gamefeatures.kernel.world.timers import Timers

if TYPE_CHECKING:
    from gamefeatures.game.world import World

T = TypeVar("T")


class Phase(IntEnum):
    """The order of a tick. A layer may also use a number between these."""

    WAITS = 100
    INPUT = 200
    TIMERS = 300
    ACTORS = 400
    LATE = 500


@dataclass(frozen=True)
class Surroundings:
    """What a world gets from its engine and its game."""

    library: Library
    services: Services
    activity: Activity
    faults: FaultLog
    ids: ActorIds
    authority: Authority
    seed: int | str
    tick_rate: int
    observer: Observer | None = None


class Kernel:
    """The parts of one world: `world.kernel`. Features need only `World`; layers use this."""

    def __init__(self, world: World, given: Surroundings) -> None:
        self.world = world
        self.library, self.activity = given.library, given.activity
        self.faults, self.authority = given.faults, given.authority
        self.clock = Clock(given.tick_rate)
        self.chance = Chance(given.seed)
        self.profiler = FeatureProfiler()
        self.events = Events(self.faults.report)
        self.services = Services(given.services)
        self.data = WorldData(given.library, self.events.emit)
        self.index = ActorIndex()
        self.origins = Origins()
        self.overrides = Overrides(self)
        self.timers = Timers(self.clock, self.origins, self.faults.report)
        self.components = ComponentLifecycle(
            self.index, self.origins, self.authority, self.faults, self.clock
        )
        self.actors: ActorLifecycle = ActorLifecycle(self, given.ids)
        self.root = Owner(GAME, observer=given.observer).scope
        self.root.feature.profiler = self.profiler
        self.mid_tick = False
        """It stays true if Ctrl-C cuts a tick short."""
        self.feature_scopes: dict[str, Scope] = {}
        self.ranks: Mapping[str, int] = {}
        """Each active feature's place in the order. It is a new object whenever that changes."""
        self.extensions: dict[Any, Any] = {}
        self._phases: list[tuple[int, Callable[[], object]]] = [
            (Phase.TIMERS, self.timers.schedule.run),
            (Phase.ACTORS, self._tick_actors),
        ]

    def extension(self, cls: Callable[[Kernel], T]) -> T:
        """Return the object in which a layer keeps its data for this world, made on first use."""
        if cls not in self.extensions:
            self.extensions[cls] = cls(self)
        found: T = self.extensions[cls]
        return found

    def on_tick(self, phase: int, call: Callable[[], object]) -> None:
        """Call in each later tick, for as long as the world lasts."""
        self._phases = list(self._phases)  # A tick may be walking the old one.
        insort(self._phases, (phase, call), key=lambda entry: entry[0])

    def open_scope(self, name: str, version: str = "", settings: bool = False) -> Scope:
        """Open the scope that holds all of one owner's things in this world."""
        views = self.data.settings if settings else None
        scope = Owner(name, version, views, self.root.feature.observer).scope
        scope.feature.profiler = self.profiler
        self.root.adopt(scope)
        return scope

    def scope_of(self, feature: str) -> Scope | None:
        scope = self.feature_scopes.get(feature)
        return None if scope is None or scope.closed else scope

    def rank(self, feature: str) -> int:
        """Return a feature's place in this world's order. The host comes after them all."""
        return self.ranks.get(feature, len(self.ranks))

    def forget_unused_classes(self) -> None:
        self.index.forget_unused()
        self.events.forget_classes()

    def close_extensions(self) -> None:
        """Let those that have a `close` method give up threads and the like."""
        for each in self.extensions.values():
            getattr(each, "close", ignore)()

    def tick(self) -> None:
        with self.activity:
            if self.profiler.readers:
                self.profiler.time(GAME, self._run_phases)
            else:
                self._run_phases()

    def _run_phases(self) -> None:
        self.mid_tick = True
        self.clock.set(self.clock.ticks + 1)
        self.components.ticks.begin_tick()
        for _, call in self._phases:
            call()
        self.components.waiting.report_stalls()
        self.mid_tick = False

    def _tick_actors(self) -> None:
        self.components.ticks.run(self.clock.dt, self._timed if self.profiler.readers else None)

    def _timed(self, ticker: Any, dt: float) -> None:
        part, feature = part_of(ticker), GAME
        if isinstance(part, Actor | Component):
            scope = fault_scope(part) if isinstance(part, Actor) else owning_scope(part)
            feature = scope.feature.name
        self.profiler.time(feature, ticker.tick, dt)
