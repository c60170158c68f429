"""What features can do in a world, but for what the layers above the kernel add."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args, overload

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, NotFoundError, SpawnError
from gamefeatures.kernel.base.faults import Fault
from gamefeatures.kernel.base.profiler import profiling
from gamefeatures.kernel.base.scope import HOST, LedgerLine, Scope
from gamefeatures.kernel.world.actor import Actor
from gamefeatures.kernel.world.actor_lifecycle import IfBlocked
from gamefeatures.kernel.world.batches import Batch
from gamefeatures.kernel.world.component import Component
from gamefeatures.kernel.world.guards import guarded
from gamefeatures.kernel.world.index import Target
from gamefeatures.kernel.world.kernel import Kernel, Surroundings
from gamefeatures.kernel.world.origins import code_label
from gamefeatures.kernel.world.ownership import owning_scope
from gamefeatures.kernel.world.rules import EachRule
from gamefeatures.kernel.world.templates import ActorTemplate

if TYPE_CHECKING:
    from gamefeatures.game.world import World

T = TypeVar("T")
A = TypeVar("A", bound=Actor)


class BaseWorld:
    """Actors, time, events, services and data: the part of `World` that the kernel provides."""

    authority: bool
    """Whether this world decides what happens. False on a network client."""
    scope: Scope
    """A scope for main programs and tests. A feature uses the scope that it is given."""
    settings: Mapping[str, Mapping[str, Any]]
    """Each feature's settings, as `settings[feature][key]`: read-only, and always current."""
    faults: list[Fault]
    """What plugin code raised while the game went on, here or in its earlier worlds.

    Past 1,000, it holds the first 500 and the latest 500.
    """

    def __init__(self, given: Surroundings) -> None:
        """:meta private:"""
        kernel = self.kernel = Kernel(cast("World", self), given)
        """:meta private:"""
        self.authority = given.authority.complete
        self.scope = kernel.open_scope(HOST)
        self.settings = kernel.data.settings
        self.faults = given.faults.faults

    @property
    def random(self) -> Random:
        """The only source of chance that keeps a game repeatable.

        A widget, a cue's handler and all that a `client` action adds find another generator here,
        so that they cannot change the game's.
        """
        if (maker := self.kernel.origins.current) is not None:
            maker.used_chance = True
        return self.kernel.chance.current

    @property
    def ticks(self) -> int:
        """How many ticks have begun."""
        return self.kernel.clock.ticks

    @property
    def mid_tick(self) -> bool:
        """Whether a tick is under way. Games are saved, and features change, only between ticks."""
        return self.kernel.mid_tick

    @property
    def time(self) -> float:
        """Seconds of game time. A client's follows its server's."""
        return self.kernel.clock.time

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
        kernel, template_id = self.kernel, ""
        actors, activity = kernel.actors, kernel.activity
        if isinstance(template, str):
            template_id, template = template, self.data(template, ActorTemplate)
        actual = cls if template is None else template.type
        actors.check_may_spawn(actual)
        if if_blocked != "spawn" and if_blocked not in get_args(IfBlocked):
            raise SpawnError(f"`if_blocked` is one of {get_args(IfBlocked)}, not {if_blocked!r}.")
        if owner is not None or instigator is not None:
            setup = _linking(owner, instigator, setup)
        origin = None
        if kernel.origins.current is not None:
            origin = kernel.origins.claim((template and template.name) or code_label(actual))
        activity.depth += 1  # As `with activity`, which would add a tenth to the cost.
        try:
            actor = actors.create(scope, cls, components, template, position, setup, origin)
            if template_id and origin is None:
                actor._template_ = template_id
            if if_blocked != "spawn":
                actors.move_to_free_spot(actor, if_blocked)
            actors.begin(actor)
        finally:
            activity.depth -= 1
        if activity.unraised or activity.when_idle:
            activity.finish_up()
        return actor

    @overload
    def actors(self, target: type[A]) -> list[A]: ...
    @overload
    def actors(self, target: type[Component] = ...) -> list[Actor]: ...
    def actors(self, target: Target = Actor) -> list[Any]:
        """Return the actors of a class, or those that have a component, oldest first."""
        return self.kernel.index.matching(target)

    def actor(self, actor_id: int) -> Actor | None:
        """Return the actor with this id, or None if it has gone."""
        return self.kernel.index.actors.get(actor_id)

    def batch_of(self, cls: type[Component]) -> Batch | None:
        """Return what a class's `new_batch` made, or None if no instance plays here."""
        return self.kernel.components.ticks.batch_of(cls)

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
        with self.kernel.activity:
            EachRule(self.kernel, scope, target, call)

    def on(self, scope: Scope, event_type: type[T], listener: Callable[[T], object]) -> None:
        """Call `listener` with each event of a class or its subclasses, until `scope` closes."""
        from_play = self.kernel.origins.current is None
        self.kernel.events.listen(scope, event_type, listener, from_play)

    def emit(self, event: object) -> None:
        """Send an event to its listeners at once, in the order in which they began to listen."""
        kernel = self.kernel
        kernel.events.emit(event)
        if kernel.activity.unraised:
            kernel.activity.finish_up()

    def after(self, scope: Scope, seconds: float, call: Callable[[], object]) -> None:
        """Call once, on the first tick at or after the delay. Closing `scope` cancels it."""
        self.kernel.timers.after(scope, seconds, call)

    def at(self, scope: Scope, time: float, call: Callable[[], object]) -> None:
        """Call once, on the first tick at or after a `world.time`: the next, if that has passed."""
        self.kernel.timers.at(scope, time, call)

    def every(self, scope: Scope, seconds: float, call: Callable[[], object]) -> None:
        """Call at an interval, without drift, until `scope` closes."""
        self.kernel.timers.every(scope, seconds, call)

    def override(self, scope: Scope, part: Actor | Component, /, **values: Any) -> None:
        """Give fields of someone else's component or actor other values, until `scope` closes.

        Overrides of one field stack, and come out in any order. The last feature's wins.
        """
        self.kernel.overrides.add(scope, part, values)

    def provide(self, scope: Scope, cls: Callable[..., object], service: object) -> None:
        """Offer `service` as `world[cls]`. A second provider of one class is refused."""
        self.kernel.services.provide(scope, cls, service)

    def get(self, cls: Callable[..., T]) -> T | None:
        """Return the world's service of this class, else the engine's, else None."""
        service: T | None = self.kernel.services.get(cls)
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
        return self.kernel.data.get(data_id, cls)

    def data_of(self, cls: type[T]) -> Mapping[str, T]:
        """Return every data file of a class by id, in feature order and then by name.

        It has those of the active features, with this world's patches. The event `DataListChanged`
        tells when to ask again.
        """
        return self.kernel.data.all_of(cls)

    def ask(self, component: Component, question: Callable[..., T], *arguments: Any) -> T | None:
        """Return `question(*arguments)`, where `question` is a method of someone else's component.

        If it raises, that is a fault of that component's feature, and only that component stops.
        The result is then None, as it is for a component that is not in play.
        """
        try:
            if not component.ready:
                return None
            return (owning_scope(component).timed(question) if profiling else question)(*arguments)
        except PLUGIN_ERRORS as error:
            self.kernel.components.stop(component, error, getattr(question, "__name__", "call"))
            return None

    def guard(
        self, scope: Scope, call: Callable[..., Any], otherwise: object = None
    ) -> Callable[..., Any]:
        """Return a stand-in for `call`, to hand to another library's loop. `scope` keeps it alive.

        If `call` raises, that is a fault of the scope's feature. From then on, and once `scope` has
        closed, the stand-in only returns `otherwise`. A generator or coroutine is guarded at each
        step.
        """
        return guarded(self.kernel, scope, call, otherwise)

    def scope_of(self, feature: str) -> Scope | None:
        """Return a scope that ends when a feature leaves this world, or None if it is not in it.

        Use it as an `until`.
        """
        return self.kernel.scope_of(feature)

    def waiting(self) -> list[str]:
        """Return a sentence for each component that has not begun play, with what it waits for."""
        return self.kernel.components.waiting.reasons()

    def ledger(self) -> list[LedgerLine]:
        """Return a sorted list of every lasting thing in the world, with its owner.

        It is the same before a feature goes in and after it has come out.
        """
        return sorted(self.kernel.root.ledger())

    def profile(self, scope: Scope) -> dict[str, float]:
        """Return a dict that adds up each feature's seconds of tick time, until `scope` closes.

        A callback counts for its own feature, whoever set it off. The core's work is "(game)".
        """
        totals: dict[str, float] = {}
        profiler = self.kernel.profiler
        scope.record("profile", "", lambda: profiler.remove(totals), until=self.kernel.root)
        profiler.add(totals)
        return totals


def _linking(
    owner: Actor | None, instigator: Actor | None, setup: Callable[[A], object] | None
) -> Callable[[A], None]:
    def link(actor: A) -> None:
        actor.owner, actor.instigator = owner, instigator
        if setup is not None:
            setup(actor)

    return link
