"""The life of an actor, from construction to destruction."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from gamefeatures.kernel.base.errors import PLUGIN_ERRORS, SpawnError
from gamefeatures.kernel.base.scope import Scope
from gamefeatures.kernel.data.prototypes import declared_values, unshared
from gamefeatures.kernel.world.actor import Actor, Position, fault_scope
from gamefeatures.kernel.world.component import (
    CREATED,
    ENDING,
    GONE,
    INITIALIZED,
    NEW,
    PLAYING,
    Component,
    EndReason,
)
from gamefeatures.kernel.world.index import ClassInfo
from gamefeatures.kernel.world.origins import Maker, Origin
from gamefeatures.kernel.world.ownership import additions_to, check_unused
from gamefeatures.kernel.world.templates import (
    ActorTemplate,
    check_distinct,
    check_spawnable,
    from_template,
)

if TYPE_CHECKING:
    from gamefeatures.kernel.world.kernel import Kernel

A = TypeVar("A", bound=Actor)

IfBlocked = Literal["spawn", "nearby", "refuse"]


class Placement(Protocol):
    """The service that knows which spots are blocked. Without one, none is."""

    def free_spot(self, actor: Actor, position: Position) -> Position | None:
        """Return `position` if the actor fits there, else a spot nearby where it does, or None."""


class ActorIds:
    """Gives out the ids of a game's actors, in all its worlds."""

    def __init__(self, first: int) -> None:
        self.next = first
        self._given: list[int] = []

    @contextmanager
    def using(self, ids: Sequence[int]) -> Iterator[None]:
        """Give the next actors these ids, ahead of the count."""
        self._given = list(ids)
        try:
            yield
        finally:
            self._given = []

    def take(self) -> int:
        if self._given:
            return self._given.pop(0)
        self.next += 1
        return self.next - 1


class ActorLifecycle:
    """Takes one world's actors through their lives.

    A spawn is three steps, create, initialize and begin, so that a map can finish each for all its
    actors in turn.
    """

    def __init__(self, kernel: Kernel, ids: ActorIds) -> None:
        self.ids = ids
        self._kernel = kernel
        self._index, self._origins = kernel.index, kernel.origins
        self._components, self._faults = kernel.components, kernel.faults
        self._authority, self._decides_all = kernel.authority, kernel.authority.complete
        self._constructing: type | None = None
        self._held: list[Actor] | None = None

    def create(
        self,
        scope: Scope,
        cls: type[A],
        components: Sequence[Component] = (),
        template: ActorTemplate | None = None,
        position: Sequence[float] | None = None,
        setup: Callable[[A], object] | None = None,
        origin: Origin | None = None,
        reuse: Actor | None = None,
        values: Mapping[str, Any] | None = None,
    ) -> A:
        """Construct an actor and attach its components. An ended actor can be `reuse`d for it.

        `values` are for its constructor, over those of the template.
        """
        if template is not None:
            cls, components = from_template(template, cls, components)
            values = {**{k: unshared(v) for k, v in template.values.items()}, **(values or {})}
        info = self._check(cls, components)
        restorer = self._origins.restorer
        if reuse is None and origin is not None and restorer is not None:
            reuse = restorer.recall(origin, cls)
        actor: Any = cls.__new__(cls) if reuse is None else reuse
        scope.own(actor)
        constructs = info.constructs
        if reuse is None:
            actor.id = self.ids.take()
        elif actor._phase_ != NEW or type(actor) is not cls:
            constructs = constructs and (type(actor) is not cls or actor._phase_ != GONE)
            _reset(actor, cls)
        actor.world, actor._info_, actor._phase_ = self._kernel.world, info, NEW
        actor._components_, actor._spawner_ = {}, scope
        try:
            if values or constructs:
                self.construct(actor, values or {})
            if template is not None or origin is not None:
                _declare(actor, template, position, origin, components)
            elif position is not None:
                actor._position_ = tuple(position)
            self._index.actors[actor.id] = info.members[actor.id] = actor
            if setup is not None:
                setup(actor)
            if restorer is not None:
                restorer.fill(actor)
        except BaseException:
            self.destroy(actor, EndReason.DESTROYED)
            raise
        if info.prepares and actor._phase_ == NEW:
            self.call(actor, "pre_initialize")
        if actor._phase_ == NEW:
            actor._phase_ = CREATED
            if components:  # They go on first, and so win over what a rule would supply.
                self._components.attach(actor, components, (), [])
            if info.component_rules:
                for rule in [*info.component_rules]:
                    rule.apply([actor], [])
        return actor  # type: ignore[no-any-return]

    def check_may_spawn(self, cls: type[Actor]) -> None:
        if maker := getattr(cls, "_made_by_", ""):
            raise SpawnError(f"A {cls.__name__} is made by {maker}, not by `spawn`.")
        if not (self._decides_all or self._authority.decides(cls)):
            raise SpawnError(
                f"{cls.__name__} is replicated, so only the server spawns it. "
                'Give the action `side = "server"`.'
            )

    def move_to_free_spot(self, actor: Actor, if_blocked: IfBlocked, insist: bool = False) -> None:
        """Find the actor a free spot, or destroy it and raise. One that we `insist` on stays."""
        placement = self._kernel.services.get(Placement)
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
        """Like `start`, but yield after each piece of work. While starts are held, only queue."""
        if self._held is not None:
            self._held += actors
            return
        for step in (self.initialize, self.begin):
            for actor in actors:
                step(actor)
                yield

    def start_unless_held(self, actors: list[Actor]) -> None:
        for _ in self.start_by_steps(actors):
            pass

    def hold_starts(self) -> None:
        """Keep a map's actors waiting until `release_starts`, when the features are in."""
        self._held = self._held or []

    def release_starts(self) -> None:
        held = self._held or []
        for actor in held:  # Initializing a marker may add to the list.
            self.initialize(actor)
        self._held = None
        self.start(held)

    def initialize(self, actor: Actor) -> None:
        if actor._phase_ != CREATED:
            return
        actor._phase_ = INITIALIZED
        info, components = actor._info_, None
        if actor._has_set_up_ or (self._origins.restorer is not None and actor._components_):
            self._components.initialize(components := [*actor._components_.values()])
        if info.initializes and actor._phase_ == INITIALIZED:
            self.post_initialize(actor)
        if info.callback_rules:
            for rule in [*info.callback_rules]:
                rule.apply([actor], [])
        if components and actor._has_set_up_:
            self._components.run_each_callbacks(components)

    def post_initialize(self, actor: Actor) -> None:
        if self._authority.decides(actor):
            self.call(actor, "post_initialize")
        if self._origins.restorer is not None:
            self._origins.restorer.fill(actor)

    def begin(self, actor: Actor) -> None:
        """Let an actor begin play, after initializing it if that is still to do."""
        if actor._phase_ == CREATED and (
            actor._has_set_up_ or not actor._info_.is_passive or self._origins.restorer is not None
        ):
            self.initialize(actor)
        if not CREATED <= actor._phase_ <= INITIALIZED:
            return
        actor._phase_ = PLAYING
        if actor._components_:
            self._components.begin([*actor._components_.values()])
        if actor._info_.plays:
            self.begin_own_play(actor)
        if actor._once_playing_:
            calls, actor._once_playing_ = actor._once_playing_, ()
            for call in calls:
                call()

    def when_playing(self, actor: Actor, call: Callable[[], None]) -> None:
        """Call once an actor and its components have begun play, or at once if they have."""
        if actor._phase_ >= PLAYING:
            call()
        else:
            actor._once_playing_ = (*actor._once_playing_, call)

    def begin_own_play(self, actor: Actor) -> None:
        if actor._phase_ != PLAYING or not self._authority.decides(actor):
            return
        info = actor._info_
        if info.ticks:
            self._components.ticks.add(actor, fault_scope(actor))
        if info.begins:
            actor._play_scope_ = fault_scope(actor).detached_child()
            actor._began_ = self.call(actor, "begin_play", actor._play_scope_)
        else:
            actor._began_ = info.ends

    def end_own_play(self, actor: Actor, reason: EndReason) -> None:
        if actor._tick_slot_ >= 0:
            self._components.ticks.remove(actor)
        began, actor._began_ = actor._began_, False
        if began and actor._info_.ends:
            self.call(actor, "end_play", reason)
        if actor._play_scope_ is not None:
            self._faults.close(actor._play_scope_, actor)

    def destroy(self, actor: Actor, reason: EndReason) -> None:
        if actor._phase_ >= ENDING:
            return
        actor._phase_ = ENDING
        if actor._origin_ is not None and (reason is EndReason.DESTROYED or actor._spawner_.closed):
            self._origins.ended(actor._origin_, actor._spawner_)
        if actor._info_.plays:
            self.end_own_play(actor, reason)
        parts: list[Any] = [*actor._components_.values()]
        parts.reverse()
        self._components.end(parts, reason)
        parts.append(actor)
        if actor._scope_ is not None or actor._has_set_up_:
            self._close_scopes(actor, parts)
        # No plugin code runs from here on.
        number = actor.id
        for part in parts:
            part._phase_, info = GONE, part._info_
            info.members.pop(number, None)
            if info.component_rules:
                for rule in info.component_rules:
                    rule.revert([actor])
        if actor._has_additions_:
            for addition in additions_to(actor):
                addition.scope.disown(addition)
        self._index.actors.pop(number, None)
        actor._components_.clear()
        actor._spawner_.disown(actor)

    def construct(self, actor: Actor, values: Mapping[str, Any]) -> None:
        self._constructing = type(actor)
        try:
            type(actor).__init__(actor, **values)
        finally:
            self._constructing = None

    def call(self, actor: Actor, hook: str, *arguments: Any) -> bool:
        """Run one of an actor's hooks, and return whether it went well."""
        scope, maker = fault_scope(actor), None
        if hook == "begin_play":
            maker = self._origins.maker(hook, arguments[0], actor)
        elif hook != "end_play":
            maker = Maker(hook, scope, actor)
        try:
            self._origins.run(maker, scope.bind_now(getattr(actor, hook)), *arguments)
        except PLUGIN_ERRORS as error:
            self._components.stop(
                actor, error, hook, arguments[0] if hook == "begin_play" else None
            )
            return False
        return True

    def _check(self, cls: type[Actor], components: Sequence[Component]) -> ClassInfo:
        """Refuse a bad spawn before anything has changed."""
        if self._constructing is not None:
            raise SpawnError(
                f"The constructor of {self._constructing.__name__} cannot spawn, because its actor "
                "is not in the world yet. Spawn in `begin_play`."
            )
        try:
            info = self._index.actor_classes[cls]
        except (KeyError, TypeError):
            check_spawnable(cls)
            info = self._index.info(cls)
        seen, known = {}, self._index.component_classes
        for component in components:
            if type(component) not in known or component._phase_ != NEW:
                check_unused(component)
            seen[type(component)] = component
        if len(seen) < len(components):
            check_distinct(components)
        return info

    def _close_scopes(self, actor: Actor, parts: list[Actor | Component]) -> None:
        for bond in [*(actor._attached_ or {}).values()]:
            self._faults.close(bond, actor)
        for part in parts:
            for rule in reversed([*part._info_.callback_rules]):
                rule.revert([actor])
        if actor._scope_ is not None:
            self._faults.close(actor._scope_, actor)


def _reset(actor: Actor, cls: type[Actor]) -> None:
    """Ready an ended actor for a new life, so that all who hold it have it back."""
    if type(actor) is not cls and type(actor).__qualname__ == cls.__qualname__:
        for name in [each for each in vars(actor) if each not in ("id", "_extensions_", "_tags_")]:
            delattr(actor, name)  # It may hold the code that was reloaded.
    actor.__class__, actor._phase_, actor._once_playing_ = cls, NEW, ()
    actor._scope_ = actor._play_scope_ = actor._class_owner_ = None
    actor._origin_ = actor._declared_ = actor.level = None
    actor._template_ = ""


def _declare(
    actor: Actor,
    template: ActorTemplate | None,
    position: Sequence[float] | None,
    origin: Origin | None,
    components: Sequence[Component],
) -> None:
    """Apply a template, and note what the actor starts with: its state is the difference."""
    template = template or _BLANK
    start = template.position if position is None else tuple(position)
    # One that is made again still has the name and the place that play gave it.
    name, place = actor._born_ = actor._born_ or (actor.name, actor._position_)
    actor.name, actor._origin_ = template.name or actor.name, origin
    actor._position_ = actor._position_ if start is None else start
    actor._declared_ = ActorTemplate(
        name=template.name or name,
        position=place if start is None else start,
        tags=template.tags,
        values=template.values,
    )
    for tag in template.tags:
        actor.tags.add(actor.scope, tag)
    for component in components if origin is not None else ():
        if component._declared_ is None:
            component._declared_ = declared_values(component)


_BLANK = ActorTemplate()
