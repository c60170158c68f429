"""The life of an actor, from construction to destruction."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar
from weakref import WeakValueDictionary

from gamefeatures.basics.errors import PLUGIN_ERRORS, SpawnError
from gamefeatures.basics.prototypes import unshared
from gamefeatures.basics.scope import Scope
from gamefeatures.world.actor import Actor, Position
from gamefeatures.world.component import (
    CREATED,
    ENDING,
    GONE,
    INITIALIZED,
    NEW,
    PLAYING,
    Component,
    EndReason,
)
from gamefeatures.world.holding import check_unused
from gamefeatures.world.templates import (
    ActorTemplate,
    ObjectTemplate,
    check_distinct,
    check_spawnable,
    dress,
    from_template,
)

if TYPE_CHECKING:
    from gamefeatures.world.world import World

A = TypeVar("A", bound=Actor)

IfBlocked = Literal["spawn", "nearby", "refuse"]


class Placement(Protocol):
    """The service that knows which spots are blocked. Without one, none is."""

    def free_spot(self, actor: Actor, position: Position) -> Position | None:
        """Return `position` if the actor fits there, else a spot nearby where it does, or None."""


class Lifecycle:
    """Spawning is three steps, so that a level can finish each for all its actors in turn."""

    def __init__(self, world: World, ids: Iterator[int]) -> None:
        self._world = world
        self._kinds = world._population
        self._assembly = world._assembly
        self._faults = world._faults
        self._ids = ids
        self._constructing: type | None = None
        self._held: list[Actor] | None = None
        self.unplaced: dict[tuple[str, int], tuple[Scope, ActorTemplate]] = {}
        """On a client: the actors of its levels that are the server's to send."""
        self.map_objects = WeakValueDictionary[tuple[str | None, int], Actor]()
        """By level, and the id that the map gives."""

    @contextmanager
    def numbering(self, ids: Iterable[int]) -> Iterator[None]:
        """Give the next actors these ids."""
        own, self._ids = self._ids, itertools.chain(ids, self._ids)
        try:
            yield
        finally:
            self._ids = own

    def create(
        self,
        scope: Scope,
        cls: type[A],
        components: Sequence[Component] = (),
        template: ActorTemplate | None = None,
        position: Sequence[float] | None = None,
        setup: Callable[[A], object] | None = None,
        traveller: A | None = None,
    ) -> A:
        """Construct an actor and attach its components. A `traveller` is used in its place."""
        if template is not None:
            cls, components = from_template(template, cls, components)
        self._check(cls, components)
        actor = cls.__new__(cls) if traveller is None else traveller
        scope._own(actor)
        constructed = type(traveller) is cls
        if traveller is None:
            actor.id = next(self._ids)
        else:
            actor.__class__, actor._phase_, actor._once_playing_ = cls, NEW, ()
            actor._scope_ = actor._play_scope_ = actor._author_ = actor.level = actor._place_ = None
        actor.world = self._world
        actor._components_ = {}
        actor._spawner_ = scope
        try:
            if not constructed:
                self.construct(actor, template.values if template else {})
            dress(actor, template, position)
            self._kinds.actors[actor.id] = self._kinds[cls].members[actor.id] = actor
            if setup is not None:
                setup(actor)
        except BaseException:
            self.destroy(actor, EndReason.DESTROYED)
            raise
        if self._kinds[cls].prepares and actor._phase_ == NEW:
            self.call(actor, "pre_initialize")
        if actor._phase_ == NEW:
            actor._phase_ = CREATED
            self._equip(actor, components)
        return actor

    def place(self, actor: Actor, if_blocked: IfBlocked, *, insist: bool = False) -> None:
        """Find the actor a free spot, or destroy it and raise. One that we `insist` on stays."""
        placement = self._world.get(Placement)
        if placement is None or actor.position is None:
            return
        wanted = actor.position
        try:
            spot = placement.free_spot(actor, wanted)
        except BaseException:
            self.destroy(actor, EndReason.DESTROYED)
            raise
        if spot is None and insist:
            return
        if spot is None or (spot != wanted and if_blocked == "refuse"):
            self.destroy(actor, EndReason.DESTROYED)
            raise SpawnError(f"There is no room for a {type(actor).__name__} at {wanted}.")
        actor.position = spot

    def start(self, actors: list[Actor]) -> None:
        """Initialize every one of some new actors, then let them begin play."""
        for actor in actors:
            self.initialize(actor)
        for actor in actors:
            self.begin(actor)

    def start_by_steps(self, actors: list[Actor]) -> Iterator[None]:
        """Like `start_with_level`, but yielding after each piece of work."""
        if self._held is not None:
            self._held += actors
            return
        for step in (self.initialize, self.begin):
            for actor in actors:
                step(actor)
                yield

    def create_for_level(
        self,
        scope: Scope,
        template: ActorTemplate,
        level: str,
        place: int,
        position: Position | None = None,
    ) -> Actor | None:
        """Create one of a map's actors, unless it is the server's to send."""
        if template.type.replicated and not self._world.authority:
            scope._record(
                "place", template.type.__name__, lambda: self.unplaced.pop((level, place))
            )
            self.unplaced[level, place] = scope, template
            return None
        self._world._check_may_spawn(template.type)

        def locate(actor: Actor) -> None:
            actor._place_ = place
            self.join_level(actor, level, template)

        return self.create(scope, Actor, (), template, position, locate)

    def join_level(self, actor: Actor, level: str | None, template: ActorTemplate) -> None:
        actor.level = level
        if isinstance(template, ObjectTemplate) and template.id:
            self.map_objects[level, template.id] = actor

    def hold_level(self) -> None:
        """Keep what `start_with_level` is given from starting, until `release_level`."""
        self._held = []

    def start_with_level(self, actors: list[Actor]) -> None:
        if self._held is None:
            self.start(actors)
        else:
            self._held += actors

    def release_level(self) -> None:
        held = self._held or []
        for actor in held:  # Initializing a marker may add to the list.
            self.initialize(actor)
        self._held = None
        self.start(held)

    def initialize(self, actor: Actor) -> None:
        if actor._phase_ != CREATED:
            return
        actor._phase_ = INITIALIZED
        kind = self._kinds[type(actor)]
        components = list(actor._components_.values())
        self._assembly.initialize(components)
        if kind.initializes and actor._phase_ == INITIALIZED and not actor._is_puppet_:
            self.call(actor, "post_initialize")
        for rule in kind.late:
            rule.reach(actor, components)
        self._assembly.announce(actor, components)

    def begin(self, actor: Actor) -> None:
        if actor._phase_ != INITIALIZED:
            return
        actor._phase_ = PLAYING
        for component in list(actor._components_.values()):
            self._assembly.begin(component)
        self.begin_own_play(actor)
        if actor._once_playing_:
            calls, actor._once_playing_ = actor._once_playing_, ()
            for call in calls:
                call()

    def begin_own_play(self, actor: Actor) -> None:
        if actor._phase_ != PLAYING or (actor.replicated and not self._world.authority):
            return
        kind = self._kinds[type(actor)]
        if kind.ticks:
            self._assembly.ticks.add(actor, actor._blamed_)
        if kind.begins:
            actor._play_scope_ = actor._blamed_._unowned_child()
            actor._began_ = self.call(actor, "begin_play", actor._play_scope_)
        else:
            actor._began_ = True

    def end_own_play(self, actor: Actor, reason: EndReason) -> None:
        if actor._tick_slot_ >= 0:
            self._assembly.ticks.remove(actor)
        began, actor._began_ = actor._began_, False
        if began and self._kinds[type(actor)].ends:
            self.call(actor, "end_play", reason)
        if actor._play_scope_ is not None:
            self._faults.close(actor._play_scope_, actor)

    def destroy(self, actor: Actor, reason: EndReason) -> None:
        if actor._phase_ >= ENDING or self._world._shortcuts.destroy(actor):
            return
        actor._phase_ = ENDING
        kinds, assembly = self._kinds, self._assembly
        kind = kinds[type(actor)]
        self.end_own_play(actor, reason)
        components = list(reversed(actor._components_.values()))
        for component in components:
            assembly.end(component, reason)
        if actor._attached_:
            for bond in list(actor._attached_.values()):
                self._faults.close(bond, actor)
        for part in components:
            for rule in reversed(kinds[type(part)].late):
                rule.leave(actor)
        for rule in reversed(kind.late):
            rule.leave(actor)
        if actor._scope_ is not None:
            self._faults.close(actor._scope_, actor)
        self._erase(actor, components)

    def _erase(self, actor: Actor, components: list[Component]) -> None:
        """Drop every reference to an actor that has ended. No plugin code runs here."""
        kinds, number = self._kinds, actor.id
        parts: list[Actor | Component] = [actor, *components]
        for part in parts:
            kind = kinds[type(part)]
            kind.members.pop(number, None)
            part._phase_ = GONE
            for rule in kind.early:
                rule.leave(actor)
        for component in components:
            for holder in component._holders_:
                holder.forget(actor)
        kinds.actors.pop(number, None)
        actor._components_.clear()
        actor._spawner_._entries.pop(id(actor), None)

    def _check(self, cls: type, components: Sequence[Component]) -> None:
        if self._constructing is not None:
            raise SpawnError(
                f"The constructor of {self._constructing.__name__} cannot spawn, because its actor "
                "is not in the world yet. Spawn in `begin_play`."
            )
        if cls not in self._kinds or not issubclass(cls, Actor):
            check_spawnable(cls)
        for component in components:
            check_unused(component)
        if len(components) > 1:
            check_distinct(components)

    def construct(self, actor: Actor, values: Mapping[str, Any]) -> None:
        cls = type(actor)
        if values or cls.__init__ is not object.__init__:
            self._constructing = cls
            try:
                cls.__init__(actor, **{key: unshared(value) for key, value in values.items()})
            finally:
                self._constructing = None

    def _equip(self, actor: Actor, components: Sequence[Component]) -> None:
        fresh: list[Component] = []
        own = [each for each in components if type(each) not in actor._components_]
        # The actor's own all go on first, so that they win over what a rule would supply.
        for component in own:
            actor._components_[type(component)] = component
        for component in own:
            self._assembly.attach(actor, component, (), fresh)
        for rule in self._kinds[type(actor)].early:
            rule.reach(actor, fresh)

    def call(self, actor: Actor, hook: str, *arguments: Any) -> bool:
        try:
            actor._blamed_._bind(getattr(actor, hook))(*arguments)
        except PLUGIN_ERRORS as error:
            scope = arguments[0] if hook == "begin_play" else None
            self._assembly.stop(actor, error, hook, scope)
            return False
        return True
